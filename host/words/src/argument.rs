//! Tells a message's numbers from its texts.
//!
//! A number is `Display` too, so one trait cannot cover both. The macro calls a method that both
//! traits have, and the compiler takes [`AsNumber`]'s where it applies, as that needs one `&` fewer.

use std::fmt::Display;

/// What a variable of a message stands for.
pub enum Value {
    /// It can choose a plural form.
    Number(f64),
    /// It is shown as it is.
    Text(String),
}

/// An argument as the caller gave it.
pub struct Given<'a, T: ?Sized>(pub &'a T);

pub trait Number {
    fn float(&self) -> f64;
}

macro_rules! numbers {
    ($($kind:ty)*) => {$(
        impl Number for $kind {
            fn float(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 isize f32 f64);

impl<T: Number> Number for &T {
    fn float(&self) -> f64 {
        T::float(self)
    }
}

/// The first choice.
pub trait AsNumber {
    /// As a number.
    fn to_argument(&self) -> Value;
}

impl<T: Number> AsNumber for Given<'_, T> {
    fn to_argument(&self) -> Value {
        Value::Number(self.0.float())
    }
}

/// The second choice.
pub trait AsText {
    /// As text.
    fn to_argument(&self) -> Value;
}

impl<T: Display + ?Sized> AsText for &Given<'_, T> {
    fn to_argument(&self) -> Value {
        Value::Text(self.0.to_string())
    }
}
