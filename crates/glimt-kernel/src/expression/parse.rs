//! Turns tokens into a tree, by precedence climbing.

use super::tokens::{Token, tokens};
use super::{Expression, MAX_DEPTH, Mistake, Node};

/// Infix operators, from the one that binds least.
const LEVELS: [&[&str]; 6] =
    [&["?"], &["||"], &["&&"], &["<", "<=", ">", ">=", "==", "!="], &["+", "-"], &["*", "/", "%"]];

const PARTS: [&str; 7] = ["x", "y", "z", "r", "g", "b", "a"];

struct Parser<'a> {
    tokens: Vec<(Token<'a>, usize)>,
    next: usize,
    open: usize,
}

impl Expression {
    /// Reads an expression. Its names and types are checked when it is evaluated.
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let mut parser = Parser { tokens: tokens(text)?, next: 0, open: 0 };
        let expression = parser.infix(0)?;
        if parser.peek() == Token::End { Ok(expression) } else { Err(parser.expected("an operator")) }
    }
}

fn too_deep(at: usize) -> Mistake {
    Mistake::new(at, format!("an expression nests at most {MAX_DEPTH} deep"))
}

fn call(at: usize, name: &str, arguments: Vec<Expression>) -> Result<Expression, Mistake> {
    let depth = 1 + arguments.iter().map(|argument| argument.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH {
        Err(too_deep(at))
    } else {
        Ok(Expression { node: Node::Call(name.into(), arguments), at, depth })
    }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn at(&self) -> usize {
        self.tokens[self.next].1
    }

    fn take(&mut self, symbol: &'static str) -> bool {
        let found = self.peek() == Token::Symbol(symbol);
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> Mistake {
        let found = match self.peek() {
            Token::Number(number) => number.to_string(),
            Token::Name(text) | Token::Symbol(text) => format!("{text:.40?}"),
            Token::Color(_) => "a colour".to_owned(),
            Token::End => "the end".to_owned(),
        };
        Mistake::new(self.at(), format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, symbol: &'static str) -> Result<(), Mistake> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("{symbol:?}"))) }
    }

    /// An expression whose operators are all at `least` or a later level.
    fn infix(&mut self, least: usize) -> Result<Expression, Mistake> {
        self.open += 1;
        if self.open > MAX_DEPTH {
            return Err(too_deep(self.at()));
        }
        let mut left = self.prefix()?;
        while let Token::Symbol(symbol) = self.peek()
            && let Some(level) = (least..LEVELS.len()).find(|&level| LEVELS[level].contains(&symbol))
        {
            let at = self.at();
            self.next += 1;
            let arguments = if symbol == "?" {
                let then = self.infix(0)?;
                self.expect(":")?;
                vec![left, then, self.infix(0)?]
            } else {
                vec![left, self.infix(level + 1)?]
            };
            left = call(at, symbol, arguments)?;
        }
        self.open -= 1;
        Ok(left)
    }

    /// A power binds more than a sign, so -x^2 is negative.
    fn prefix(&mut self) -> Result<Expression, Mistake> {
        let at = self.at();
        if let Some(symbol) = ["-", "+", "!"].into_iter().find(|symbol| self.take(symbol)) {
            return call(at, symbol, vec![self.infix(LEVELS.len())?]);
        }
        let mut base = self.primary()?;
        while self.take(".") {
            let Some(axis) = PARTS.into_iter().find(|&part| self.peek() == Token::Name(part)) else {
                return Err(self.expected("x, y, z, r, g, b or a"));
            };
            base = call(self.at(), &format!(".{axis}"), vec![base])?;
            self.next += 1;
        }
        let at = self.at();
        if self.take("^") { call(at, "^", vec![base, self.infix(LEVELS.len())?]) } else { Ok(base) }
    }

    fn primary(&mut self) -> Result<Expression, Mistake> {
        let at = self.at();
        if self.take("(") {
            let inner = self.infix(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.take("[") {
            return call(at, "[]", self.list("]")?);
        }
        let node = match self.peek() {
            Token::Number(number) => Node::Number(number),
            Token::Color(color) => Node::Color(color),
            Token::Name(name) => Node::Name(name.into()),
            _ => return Err(self.expected("a value")),
        };
        self.next += 1;
        let Node::Name(mut name) = node else { return Ok(Expression { node, at, depth: 0 }) };
        while let [(Token::Symbol("."), _), (Token::Name(part), _), ..] = self.tokens[self.next..]
            && !PARTS.contains(&part)
        {
            name = format!("{name}.{part}");
            self.next += 2;
        }
        if self.take("(") {
            call(at, &name, self.list(")")?)
        } else {
            Ok(Expression { node: Node::Name(name), at, depth: 0 })
        }
    }

    fn list(&mut self, close: &'static str) -> Result<Vec<Expression>, Mistake> {
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() && !self.take(",") {
                return Err(self.expected(&format!("\",\" or {close:?}")));
            }
            items.push(self.infix(0)?);
        }
        Ok(items)
    }
}
