//! A running config in the indented form that IOS and FRR share.

/// Suffix that makes a script line match every config line with the same prefix.
const WILDCARD: &str = " ...";

/// The lines under one heading. The lines of the top level are the section with no heading.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub heading: String,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    text: String,
    /// The `address-family` line that it is under.
    family: Option<String>,
}

#[derive(Debug, Default)]
pub struct Config {
    pub top: Section,
    sections: Vec<Section>,
}

/// Returns what follows these first words of a line.
pub fn after<'a>(line: &'a str, words: &str) -> Option<&'a str> {
    line.strip_prefix(words).filter(|rest| rest.is_empty() || rest.starts_with(' ')).map(str::trim_start)
}

impl Line {
    fn typed(&self, prefix: &str) -> String {
        match &self.family {
            Some(family) => format!(" {family}\n  {prefix}{}\n exit-address-family\n", self.text),
            None => format!(" {prefix}{}\n", self.text),
        }
    }
}

impl Section {
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|line| line.text.as_str())
    }

    /// Returns the rest of each line that begins with these words.
    pub fn values<'a>(&'a self, words: &str) -> impl Iterator<Item = &'a str> {
        self.lines().filter_map(move |line| after(line, words))
    }

    pub fn value(&self, words: &str) -> Option<&str> {
        self.values(words).next()
    }

    /// Returns the lines that begin with `words`, formatted as commands that restore them.
    pub fn retype(&self, words: &str) -> String {
        self.beginning(words).map(|line| line.typed("")).collect()
    }

    fn beginning(&self, words: &str) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| after(&line.text, words).is_some())
    }
}

impl Config {
    pub fn parse(text: &str) -> Self {
        let (mut config, mut family) = (Self::default(), None);
        for line in text.lines() {
            let text = line.split_whitespace().collect::<Vec<_>>().join(" ");
            match config.sections.last_mut().filter(|_| line.starts_with(' ')) {
                _ if text.is_empty() || text.starts_with('!') || text == "exit" => {}
                Some(_) if text == "exit-address-family" => family = None,
                Some(_) if text.starts_with("address-family ") => family = Some(text),
                Some(section) => section.lines.push(Line { text, family: family.clone() }),
                None => {
                    family = None;
                    config.sections.push(Section { heading: text.clone(), lines: Vec::new() });
                    config.top.lines.push(Line { text, family: None });
                }
            }
        }
        config
    }

    /// Returns each section whose heading begins with these words, with the rest of the heading.
    pub fn sections<'a>(&'a self, words: &str) -> impl Iterator<Item = (&'a str, &'a Section)> {
        self.sections.iter().filter_map(move |section| Some((after(&section.heading, words)?, section)))
    }

    /// Expands each `no WORDS ...` in `script` to remove the config lines with that prefix, except those that `script`
    /// sets again. Devices reject the removal of an absent line, so this makes an undo idempotent.
    pub fn spell_out(&self, script: &str) -> String {
        let sets = |text: &str| script.lines().any(|line| line.trim() == text);
        let (mut typed, mut heading) = (String::new(), "");
        for line in script.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            let nested = line.starts_with(' ');
            if !nested {
                heading = line;
            }
            let Some(words) = line.trim_start().strip_circumfix("no ", WILDCARD) else {
                typed.extend([line, "\n"]);
                continue;
            };
            let section = if nested { self.sections.iter().find(|it| it.heading == heading) } else { Some(&self.top) };
            let present = section.into_iter().flat_map(|section| section.beginning(words));
            typed.extend(present.filter(|line| !sets(&line.text)).map(|line| line.typed("no ")));
        }
        typed
    }
}
