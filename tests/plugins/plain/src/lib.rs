//! A component with a world of its own, which has every kind of type.

#![cfg(target_arch = "wasm32")]
#![allow(missing_docs, unsafe_code, reason = "the bindings are generated")]

wit_bindgen::generate!({
    inline: "
        package example:shapes;

        interface kinds {
            enum unit { inch, metre }
            flags finish { oiled, painted }
            variant shape { point, circle(f64), box(tuple<u32, u32>) }
            record item { item-name: string, mark: char, shape: shape, unit: option<unit>, finish: finish, count: s8 }
        }

        interface orders {
            use kinds.{item};
            resource cart { constructor(); }
            echo: func(items: list<item>, note: option<string>) -> list<item>;
        }

        package wasi:config@0.2.0-draft {
            interface store {
                variant error { upstream(string), io(string) }
                get: func(key: string) -> result<option<string>, error>;
                get-all: func() -> result<list<tuple<string, string>>, error>;
            }
        }

        world shapes {
            import wasi:config/store@0.2.0-draft;
            export setting: func(key: string) -> result<tuple<option<u32>, list<string>>>;
            export orders;
            export divide: func(a: u64, b: u64) -> result<u64, string>;
            export first-line: func(path: string) -> result<string>;
        }
    ",
    generate_all,
});

use exports::example::shapes::orders::{self, Item};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};

struct Shapes;

impl orders::GuestCart for Shapes {
    fn new() -> Self {
        Self
    }
}

impl orders::Guest for Shapes {
    type Cart = Self;

    fn echo(items: Vec<Item>, _: Option<String>) -> Vec<Item> {
        items
    }
}

impl Guest for Shapes {
    fn divide(a: u64, b: u64) -> Result<u64, String> {
        a.checked_div(b).ok_or("b is 0".to_owned())
    }

    /// The length of one setting, and the names of all.
    fn setting(key: String) -> Result<(Option<u32>, Vec<String>), ()> {
        let value = wasi::config::store::get(&key).map_err(drop)?;
        let all = wasi::config::store::get_all().map_err(drop)?;
        Ok((value.map(|value| value.len() as u32), all.into_iter().map(|(key, _)| key).collect()))
    }

    fn first_line(path: String) -> Result<String, ()> {
        let (folder, _) = preopens::get_directories().into_iter().next().ok_or(())?;
        let file = folder.open_at(PathFlags::empty(), &path, OpenFlags::empty(), DescriptorFlags::READ);
        let (bytes, _) = file.and_then(|file| file.read(4096, 0)).map_err(drop)?;
        Ok(String::from_utf8_lossy(&bytes).lines().next().unwrap_or_default().to_owned())
    }
}

export!(Shapes);
