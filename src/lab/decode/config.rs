//! Decodes a node's startup configuration and files.

use std::collections::{BTreeMap, HashSet};
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use ipnet::Ipv4Net;

use super::{Decoder, Fields};
use crate::lab::sandbox::FileError;
use crate::lab::syntax::{Kind, Text, Tree};
use crate::model::{ConfigSpec, Span, Spanned, config};

/// The mutually exclusive configuration keys. A node that sets any of them inherits none from `defaults`.
pub(super) const FORMS: [&str; 3] = ["config", "config_file", "ip"];
const TEMPLATE_SUFFIX: &str = ".j2";

impl Decoder<'_> {
    pub(super) fn config<'t>(&mut self, own: &Fields<'t>, defaults: &Fields<'t>) -> Option<Spanned<ConfigSpec>> {
        let inherited = own.over(defaults);
        let chooser = if FORMS.iter().any(|form| own.get(form).is_some()) { own } else { &inherited };
        let config = match self.at_most_one(chooser, &FORMS) {
            Some(("ip", ip)) => Some((self.address(ip, inherited.get("gateway"))?, ip.span)),
            Some(("config", text)) => Some((ConfigSpec::Text(self.inline_config(text)?), text.span)),
            Some((_, file)) => {
                let path = self.text(file)?;
                Some((ConfigSpec::Text(self.file_text(&path, file.span)?), file.span))
            }
            None => None,
        };
        if let Some(gateway) = own.get("gateway")
            && !matches!(config, Some((ConfigSpec::Address { .. }, _)))
            && !own.has_unknown
        {
            return self.fail(gateway.span, "`gateway` needs an address in `ip`");
        }
        config.map(|(value, span)| Spanned { value, span })
    }

    fn inline_config(&mut self, tree: &Tree) -> Option<Arc<str>> {
        match &tree.kind {
            // Shared and never copied, so it does not count towards the size of the lab.
            Kind::Text(text) if !text.templated => Some(text.value.clone()),
            _ => self.text(tree),
        }
    }

    fn address(&mut self, tree: &Tree, gateway: Option<&Tree>) -> Option<ConfigSpec> {
        let ip = self.parsed(tree, "`dhcp` or an IPv4 address with a prefix length, such as 10.0.0.1/24", |text| {
            if text.eq_ignore_ascii_case("dhcp") { Some(None) } else { text.parse::<Ipv4Net>().ok().map(Some) }
        });
        let Some(ip) = ip? else { return Some(ConfigSpec::Dhcp) };
        if let Some(message) = config::check_address(ip) {
            return self.fail(tree.span, message);
        }
        let Some(tree) = gateway else { return Some(ConfigSpec::Address { ip, gateway: None }) };
        let gateway: Ipv4Addr = self.parsed(tree, "an IPv4 address, such as 10.0.0.254", |text| text.parse().ok())?;
        if let Some(message) = config::check_gateway(gateway, ip) {
            return self.fail(tree.span, message);
        }
        Some(ConfigSpec::Address { ip, gateway: Some(gateway) })
    }

    /// Reads a node's `files`, plus the default files whose paths the node does not set.
    pub(super) fn files(&mut self, own: Option<&Tree>, defaults: Option<&Tree>) -> BTreeMap<String, Arc<[u8]>> {
        let (mut files, mut taken) = (BTreeMap::new(), HashSet::new());
        for entry in self.entries(own).iter().chain(self.entries(defaults)) {
            let Some(path) = self.path_in_node(&entry.key) else { continue };
            if taken.insert(path.clone()) && !entry.value.is_null() {
                files.extend(self.file_bytes(&entry.value).map(|content| (path, content)));
            }
        }
        files
    }

    fn path_in_node(&mut self, key: &Text) -> Option<String> {
        let path = self.rendered(key)?;
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..") && !part.contains(|c: char| c.is_control() || matches!(c, '\\' | ':'))
        };
        if !path.split('/').all(is_plain) {
            let help = "write a relative path with `/` between its parts and no `.` or `..`, such as etc/hosts";
            return self.fail_with(key.span, format!("`{path}` is not a path inside the node's directory"), help);
        }
        Some(path.to_string())
    }

    fn file_bytes(&mut self, tree: &Tree) -> Option<Arc<[u8]>> {
        let path = self.text(tree)?;
        if path.ends_with(TEMPLATE_SUFFIX) {
            return self.file_text(&path, tree.span).map(Arc::from);
        }
        if !self.binaries.contains_key(&path) {
            let bytes = self.accept(self.source.sandbox.bytes(Path::new(&*path)), &path, tree.span)?;
            self.binaries.insert(path.clone(), bytes.into());
        }
        self.binaries.get(&path).cloned()
    }

    fn file_text(&mut self, path: &Arc<str>, span: Span) -> Option<Arc<str>> {
        if !self.texts.contains_key(path) {
            let text = self.accept(self.source.sandbox.text(Path::new(&**path)), path, span)?;
            self.texts.insert(path.clone(), text.into());
        }
        let text = self.texts.get(path)?.clone();
        if path.ends_with(TEMPLATE_SUFFIX) { self.render(&text, span, Some(path)) } else { Some(text) }
    }

    fn accept<T: AsRef<[u8]>>(&mut self, read: Result<T, FileError>, path: &str, span: Span) -> Option<T> {
        match read {
            Ok(content) => self.spend(span, content.as_ref().len()).map(|()| content),
            // These errors require reading the whole file, so stop decoding to avoid repeating that for every node.
            Err(error @ (FileError::TooLarge | FileError::NotText)) => self.stop(span, error.about(Path::new(path))),
            Err(error) => self.fail(span, error.about(Path::new(path))),
        }
    }
}
