//! Conversions between the spellings of a name.

/// `ShiftLeft` becomes `shift_left`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

/// `three_fry` and `THREE_FRY` become `ThreeFry`, and `kLoop` becomes `Loop`.
pub fn camel_case(name: &str) -> String {
    let name = name.strip_prefix('k').filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(name);
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}

/// The name, with an underscore after it if it is a Rust keyword.
pub fn identifier(name: &str) -> String {
    match name {
        "if" | "while" | "return" | "type" => format!("{name}_"),
        _ => name.into(),
    }
}
