//! The generator. `model` reads the TableGen records, and each other module writes one file from them.

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

pub mod attributes;
pub mod builders;
pub mod model;
mod names;
pub mod reference;
pub mod tables;
mod template;
pub mod views;
