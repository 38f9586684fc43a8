//! Variables, and what overrides them.

use std::collections::BTreeSet;

use minijinja::Value;

use super::{Decoder, suggestion};
use crate::lab::syntax::{Entry, Kind, Tree};
use crate::lab::{Inputs, jinja};
use crate::model::Span;

impl Decoder<'_> {
    /// Defines the variables in order, and returns the names of those that were overridden.
    pub(super) fn vars(&mut self, tree: Option<&Tree>, inputs: &Inputs) -> BTreeSet<String> {
        let declared = self.entries(tree);
        for name in inputs.vars.keys().filter(|name| !declared.iter().any(|var| var.name() == *name)) {
            let help =
                suggestion(name, declared.iter().map(Entry::name)).unwrap_or("declare it under `vars`".to_owned());
            self.fail_with::<()>(Span::default(), format!("the lab has no variable `{name}` to override"), help);
        }
        let mut overridden = BTreeSet::new();
        for var in declared {
            let name = var.name();
            self.check_var_name(var);
            let capitals = name.to_uppercase();
            let in_capitals =
                inputs.environment_vars.get(&capitals).filter(|_| declared.iter().all(|var| var.name() != capitals));
            let given = inputs.vars.get(name).or(inputs.environment_vars.get(name)).or(in_capitals);
            let value = match (given, &var.value.kind) {
                (Some(_), Kind::List(_) | Kind::Map(_)) => {
                    self.fail::<()>(
                        var.key.span,
                        format!("`{name}` is not a single value, so it cannot be overridden"),
                    );
                    self.var(&var.value)
                }
                (Some(text), _) => {
                    overridden.insert(name.to_owned());
                    jinja::typed(text)
                }
                (None, _) => self.var(&var.value),
            };
            if !value.is_undefined() {
                self.jinja.define(name, value);
            }
        }
        overridden
    }

    fn check_var_name(&mut self, var: &Entry) -> Option<()> {
        let name = var.name();
        let is_word = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if jinja::RESERVED.contains(&name) {
            return self.fail_with(
                var.key.span,
                format!("`{name}` is set by labctl"),
                "give the variable another name",
            );
        }
        if !is_word {
            let help = "use letters, digits and `_`, and start with a letter";
            return self.fail_with(var.key.span, format!("`{name}` cannot be a variable's name"), help);
        }
        Some(())
    }

    fn var(&mut self, tree: &Tree) -> Value {
        match &tree.kind {
            Kind::Null => Value::UNDEFINED,
            Kind::Text(text) => self.rendered(text).map_or(Value::UNDEFINED, |text| jinja::typed(&text)),
            Kind::List(items) => items.iter().map(|item| self.var(item)).collect::<Vec<_>>().into(),
            Kind::Map(entries) => Value::from_pairs(
                entries.iter().map_while(|entry| Some((jinja::typed(&self.key(&entry.key)?), self.var(&entry.value)))),
            ),
        }
    }
}
