//! The conditions of checks: a small part of the display filter language, which labctl evaluates itself.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::packet::{Field, Packet};

/// Alternatives joined by `||`, each of clauses joined by `&&`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Predicate {
    text: String,
    alternatives: Vec<Vec<(Field, Test)>>,
}

#[derive(Clone, Debug)]
enum Test {
    Present,
    Absent,
    Among(Vec<Literal>),
    Not(Literal),
    Below(f64),
    Above(f64),
    SameAs(Field),
    OtherThan(Field),
}

#[derive(Clone, Debug)]
struct Literal {
    text: String,
    number: Option<f64>,
}

impl Predicate {
    pub fn holds(&self, packet: &Packet) -> bool {
        self.alternatives.iter().any(|clauses| clauses.iter().all(|(field, test)| test.holds(field, packet)))
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.alternatives.iter_mut().flatten().flat_map(|(field, test)| match test {
            Test::SameAs(other) | Test::OtherThan(other) => vec![field, other],
            _ => vec![field],
        })
    }
}

impl Test {
    /// As in Wireshark, one occurrence of a field is enough, but `!=` must hold for all.
    fn holds(&self, field: &Field, packet: &Packet) -> bool {
        if packet.text(field).is_empty() {
            return matches!(self, Self::Absent);
        }
        let mut values = packet.values(field);
        match self {
            Self::Present => true,
            Self::Absent => false,
            Self::Among(literals) => values.any(|value| literals.iter().any(|literal| literal.is(value))),
            Self::Not(literal) => !values.any(|value| literal.is(value)),
            Self::Below(limit) => values.filter_map(number).any(|value| value < *limit),
            Self::Above(limit) => values.filter_map(number).any(|value| value > *limit),
            Self::SameAs(other) => values.any(|value| packet.values(other).any(|it| it == value)),
            Self::OtherThan(other) => {
                !packet.text(other).is_empty() && !values.any(|value| packet.values(other).any(|it| it == value))
            }
        }
    }
}

impl Literal {
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        match text.strip_circumfix('"', '"') {
            Some(quoted) => Ok(Self { text: quoted.to_owned(), number: None }),
            None if number(text).is_some() || is_address(text) => {
                Ok(Self { text: text.to_lowercase(), number: number(text) })
            }
            None => Err(format!("`{text}` is not a number, an address or text in double quotes")),
        }
    }

    fn is(&self, value: &str) -> bool {
        self.text == value || self.number.is_some() && self.number == number(value)
    }
}

fn is_address(text: &str) -> bool {
    text.contains(['.', ':']) && text.chars().all(|c| c.is_ascii_hexdigit() || c == '.' || c == ':')
}

/// Reads a number, which tshark prints in hexadecimal for some fields.
pub fn number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|number| number as f64),
        None => text.parse().ok(),
    }
}

fn clause(text: &str) -> Result<(Field, Test), String> {
    let field = |name: &str| Field::try_from(name.trim().to_owned());
    let limit = |text: &str| number(text.trim()).ok_or_else(|| format!("`{}` is not a number", text.trim()));
    let operators = ["==", "!=", " in ", "<", ">"].into_iter();
    let Some((at, operator)) = operators.filter_map(|operator| Some((text.find(operator)?, operator))).min() else {
        return match text.trim().strip_prefix('!') {
            Some(name) => Ok((field(name)?, Test::Absent)),
            None => Ok((field(text)?, Test::Present)),
        };
    };
    let right = text[at + operator.len()..].trim();
    let other = field(right).ok().filter(|_| right.contains('.') && number(right).is_none() && !is_address(right));
    let test = match (operator, other) {
        ("==", Some(other)) => Test::SameAs(other),
        ("!=", Some(other)) => Test::OtherThan(other),
        ("==", None) => Test::Among(vec![Literal::parse(right)?]),
        ("!=", None) => Test::Not(Literal::parse(right)?),
        ("<", _) => Test::Below(limit(right)?),
        (">", _) => Test::Above(limit(right)?),
        _ => {
            let members = right.strip_circumfix('{', '}');
            let members = members.ok_or("`in` takes a set such as {1, 2}")?;
            Test::Among(members.split(',').map(Literal::parse).collect::<Result<_, _>>()?)
        }
    };
    Ok((field(&text[..at])?, test))
}

impl TryFrom<String> for Predicate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let alternatives = text.split("||").map(|clauses| clauses.split("&&").map(clause).collect());
        let alternatives = alternatives.collect::<Result<_, String>>().map_err(|problem| {
            format!("{problem}; a condition has `==`, `!=`, `<`, `>`, `in`, `!`, `&&` and `||`, and no parentheses")
        })?;
        Ok(Self { text, alternatives })
    }
}

impl From<Predicate> for String {
    fn from(predicate: Predicate) -> Self {
        predicate.text
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
