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

        world shapes {
            export orders;
            export divide: func(a: u64, b: u64) -> result<u64, string>;
            export first-line: func(path: string) -> result<string>;
        }
    ",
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

    fn first_line(path: String) -> Result<String, ()> {
        let (folder, _) = preopens::get_directories().into_iter().next().ok_or(())?;
        let file = folder.open_at(PathFlags::empty(), &path, OpenFlags::empty(), DescriptorFlags::READ);
        let (bytes, _) = file.and_then(|file| file.read(4096, 0)).map_err(drop)?;
        Ok(String::from_utf8_lossy(&bytes).lines().next().unwrap_or_default().to_owned())
    }
}

export!(Shapes);
