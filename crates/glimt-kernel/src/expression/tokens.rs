//! Splits an expression into numbers, names and symbols.

use super::{MAX_LEN, Mistake};

/// The longer ones come first.
const SYMBOLS: [&str; 23] = [
    "<=", ">=", "==", "!=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "^", "?", ":", "(", ")", "[", "]", ",",
    ".",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f32),
    Color([u8; 4]),
    Name(&'a str),
    Symbol(&'static str),
    End,
}

fn len_while(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|character| !belongs(character)).unwrap_or(text.len())
}

fn number_len(text: &str) -> usize {
    let len = len_while(text, |character| character.is_ascii_digit() || character == '.');
    let Some(exponent) = text[len..].strip_prefix(['e', 'E']) else { return len };
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    text.len() - digits.len() + len_while(digits, |character| character.is_ascii_digit())
}

/// The channels of `rrggbb` or `rrggbbaa`, or of their short forms.
pub fn hex_color(digits: &str) -> Option<[u8; 4]> {
    let full: String = match digits.len() {
        _ if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => return None,
        3 | 4 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
        6 | 8 => digits.to_owned(),
        _ => return None,
    };
    u32::from_str_radix(&format!("{full:f<8}"), 16).ok().map(u32::to_be_bytes)
}

/// The first token of `text` and its length in bytes.
fn first(text: &str) -> Result<(Token<'_>, usize), String> {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|character: char| character.is_ascii_digit()) {
        let digits = &text[..number_len(text)];
        let number = digits.parse().ok().filter(|number: &f32| number.is_finite());
        return Ok((Token::Number(number.ok_or(format!("{digits:.40} is not a usable number"))?), digits.len()));
    }
    if let Some(rest) = text.strip_prefix('#') {
        let digits = &rest[..len_while(rest, char::is_alphanumeric)];
        let color = hex_color(digits).ok_or(format!("#{digits:.40} is not a colour; write #rrggbb or #rrggbbaa"))?;
        return Ok((Token::Color(color), 1 + digits.len()));
    }
    match len_while(text, |character| character.is_alphanumeric() || character == '_') {
        0 => {
            let symbol = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol));
            let unknown = || format!("{:?} has no meaning here", text.chars().next().unwrap_or_default());
            symbol.map(|symbol| (Token::Symbol(symbol), symbol.len())).ok_or_else(unknown)
        }
        len => Ok((Token::Name(&text[..len]), len)),
    }
}

/// Each token, and how many characters come before it. The last is [`Token::End`].
pub(super) fn tokens(mut text: &str) -> Result<Vec<(Token<'_>, usize)>, Mistake> {
    if text.chars().nth(MAX_LEN).is_some() {
        return Err(Mistake::new(MAX_LEN, format!("an expression has at most {MAX_LEN} characters")));
    }
    let (mut tokens, mut at) = (Vec::new(), 0);
    while !text.is_empty() {
        let mut len = len_while(text, char::is_whitespace);
        if len == 0 {
            let token;
            (token, len) = first(text).map_err(|message| Mistake::new(at, message))?;
            tokens.push((token, at));
        }
        (at, text) = (at + text[..len].chars().count(), &text[len..]);
    }
    tokens.push((Token::End, at));
    Ok(tokens)
}
