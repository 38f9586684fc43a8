//! The short notations of a lab file: ranges, and links with their ends.

use super::limits;

/// Why a range or a link cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotationError {
    #[error("a range is two numbers with `..` between them, as in `PC1..4`")]
    Range,
    #[error("a name or a link end has one range at most")]
    TwoRanges,
    #[error("a range counts upwards")]
    Backwards,
    #[error("a range has {} members at most", limits::LINKS)]
    Huge,
    #[error("a link is two ends with ` -- ` between them, as in `R1:eth0 -- PC1`")]
    Link,
    #[error("a link end is `NODE` or `NODE:PORT`")]
    End,
}

/// A text that may hold a range, as `PC1..4` and `SW1:e0..7` do.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    prefix: &'a str,
    range: Option<Numbers>,
    suffix: &'a str,
}

#[derive(Clone, Copy, Debug)]
struct Numbers {
    first: u32,
    count: u32,
    /// The zero-padded width, so that `01..12` keeps its leading zeros.
    width: usize,
}

impl<'a> Series<'a> {
    pub fn parse(text: &'a str) -> Result<Self, NotationError> {
        let Some((before, after)) = text.split_once("..") else {
            return Ok(Self { prefix: text, range: None, suffix: "" });
        };
        let prefix = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let suffix = after.trim_start_matches(|c: char| c.is_ascii_digit());
        let (from, to) = (&before[prefix.len()..], &after[..after.len() - suffix.len()]);
        if from.is_empty() || to.is_empty() {
            return Err(NotationError::Range);
        }
        if suffix.contains("..") {
            return Err(NotationError::TwoRanges);
        }
        let number = |digits: &str| digits.parse::<u32>().map_err(|_| NotationError::Huge);
        let first = number(from)?;
        let steps = number(to)?.checked_sub(first).ok_or(NotationError::Backwards)?;
        if steps as usize >= limits::LINKS || from.len() > limits::NAME_BYTES {
            return Err(NotationError::Huge);
        }
        Ok(Self { prefix, range: Some(Numbers { first, count: steps + 1, width: from.len() }), suffix })
    }

    pub fn is_range(self) -> bool {
        self.range.is_some()
    }

    pub fn count(self) -> usize {
        self.range.map_or(1, |range| range.count as usize)
    }

    /// Yields each expanded text with its number. A text with no range yields only itself.
    pub fn members(self) -> impl Iterator<Item = (String, Option<u32>)> + Clone {
        (0..self.count() as u32).map(move |step| match self.range {
            Some(Numbers { first, width, .. }) => {
                (format!("{}{:0width$}{}", self.prefix, first + step, self.suffix), Some(first + step))
            }
            None => (self.prefix.to_owned(), None),
        })
    }
}

/// Whether `name` is valid as a GNS3 project name, which is also used in file and directory names.
pub fn is_lab_name(name: &str) -> bool {
    !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\')) && !name.trim_matches('.').is_empty()
}

/// Whether GNS3 would keep this name as it is, and a link could name it.
pub fn is_node_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control() || matches!(c, ':' | '{' | '}'))
}

/// Splits `A -- B` into its ends. The spaces may be left out when no name has `--` in it.
pub fn link_ends(text: &str) -> Result<[&str; 2], NotationError> {
    let separator = if text.contains(" -- ") { " -- " } else { "--" };
    match text.splitn(3, separator).map(str::trim).collect::<Vec<_>>()[..] {
        [a, b] if !a.is_empty() && !b.is_empty() => Ok([a, b]),
        _ => Err(NotationError::Link),
    }
}

/// Splits `NODE:PORT`.
pub fn node_and_port(end: &str) -> Result<(&str, Option<&str>), NotationError> {
    let (node, port) = end.split_once(':').map_or((end, None), |(node, port)| (node, Some(port.trim())));
    if node.trim().is_empty() || port == Some("") { Err(NotationError::End) } else { Ok((node.trim(), port)) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn members(text: &str) -> Result<Vec<String>, NotationError> {
        Ok(Series::parse(text)?.members().map(|(member, _)| member).collect())
    }

    #[test]
    fn ranges_expand() {
        assert_eq!(members("PC9..11").unwrap(), ["PC9", "PC10", "PC11"]);
        assert_eq!(members("PC09..10").unwrap(), ["PC09", "PC10"]);
        assert_eq!(members("R1..2:e0/0").unwrap(), ["R1:e0/0", "R2:e0/0"]);
        assert_eq!(members("10.0.0.1..2").unwrap(), ["10.0.0.1", "10.0.0.2"]);
        assert_eq!(members("n4294967295..4294967295").unwrap(), ["n4294967295"]);
    }

    #[test]
    fn bad_ranges_name_their_fault() {
        assert_eq!(members("PC1..PC4"), Err(NotationError::Range));
        assert_eq!(members("PC1...4"), Err(NotationError::Range));
        assert_eq!(members("PC4..1"), Err(NotationError::Backwards));
        assert_eq!(members("R1..2:e1..2"), Err(NotationError::TwoRanges));
        assert_eq!(members("n0..4294967295"), Err(NotationError::Huge));
        assert_eq!(members("n1..99999999999999999999"), Err(NotationError::Huge));
    }

    #[test]
    fn links_have_two_ends() {
        assert_eq!(link_ends("a--b"), Ok(["a", "b"]));
        assert_eq!(link_ends("a--1:Gi 0/0  --  b"), Ok(["a--1:Gi 0/0", "b"]));
        for bad in ["a", "a - b", "a -- ", "a -- b -- c"] {
            assert_eq!(link_ends(bad), Err(NotationError::Link), "{bad}");
        }
    }

    proptest! {
        #[test]
        fn a_range_holds_each_number_once(prefix in "[A-Zé:/-]{0,4}", first in 0..4_000_000_000u32, steps in 0..20u32) {
            let expected: Vec<_> = (first..=first + steps).map(|number| format!("{prefix}{number}x")).collect();
            prop_assert_eq!(members(&format!("{prefix}{first}..{}x", first + steps)).unwrap(), expected);
        }

        #[test]
        fn a_link_reads_back(node in "[A-Za-z0-9é.-]{0,6}[a-z]", port in "[a-z@][a-z0-9/:]{0,6}", gap in " {1,3}") {
            let text = format!("{node}:{port}{gap}--{gap}{node}");
            let ends = link_ends(&text).unwrap().map(|end| node_and_port(end).unwrap());
            prop_assert_eq!(ends, [(&*node, Some(&*port)), (&*node, None)]);
        }

        #[test]
        fn any_text_gives_whole_ends_or_an_error(text in "(\\.\\.|--| -- |[0-9]{1,11}|[a:. é٣-]){0,10}") {
            for series in link_ends(&text).into_iter().flatten().chain([&*text]).flat_map(Series::parse) {
                prop_assert!((1..=limits::LINKS).contains(&series.count()));
                for (member, _) in series.members().take(3) {
                    prop_assert!(!member.contains(".."));
                    prop_assert!(node_and_port(&member).ok().is_none_or(|(node, _)| !node.is_empty()));
                }
            }
        }
    }
}
