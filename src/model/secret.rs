//! Masks the secrets in configs and properties, for anything that is printed.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "<secret>";

/// Patterns for the keywords that precede a secret. A space matches any run of blanks. If two patterns match at the
/// same offset, the first in this list is used.
const KEYWORDS: [&str; 11] = [
    r"[\w-]*(?:password|passwd|passphrase|secret|token|psk)|\w+_pass",
    r"message-digest-key \d+ md5",
    r"[\w-]+[-_]key|(?:private|preshared|api)?key|key-(?:octet-)?string|static-key-\d|cak",
    r"md5|priv|auth sha[\w-]*|authentication mode hmac-sha-256",
    r"ipsec spi \d+",
    r"snmp-server host [\w.:-]+",
    r"snmp(?:-server)?(?: [[:graph:]]+)*? community",
    r"(?:ro|rw|trap-)community6?",
    r"(?:standby|vrrp|glbp)(?: \d+)? authentication",
    r"nhrp authentication",
    r"authentication (?:text|string)",
];

/// Matches a keyword and the rest of its line, including RouterOS backslash continuations. Errs toward masking too
/// much.
static AFTER_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = KEYWORDS.join("|").replace(' ', r"[ \t]+");
    let rest = r"(?:\\\r?\n|[^ \t\r\n])(?:\\\r?\n|[^\r\n])*";
    regex(&format!(r#"(?m)(?:^|[^[:word:]-])(?i-u:{keywords})"?[ \t]*[ \t=:][ \t]*({rest})"#))
});

/// Patterns for secrets with a known format. Each is compiled lazily, only if the input contains its paired substring.
static FORMS: [(&str, LazyLock<Regex>); 5] = [
    (
        "PRIVATE KEY",
        LazyLock::new(|| regex(r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|\z))")),
    ),
    ("://", LazyLock::new(|| regex(r"://[^[:space:]/:]*:([^[:space:]/]+)@"))),
    // A crypt hash, or the reversible form in which Junos shows any secret.
    ("$", LazyLock::new(|| regex(r"(\$[15689y]\$[[:alnum:]./$=+-]{8,})"))),
    // An SNMP community as Junos and VyOS nest it, and as RouterOS exports it.
    ("community", LazyLock::new(|| regex(r"(?mR)^[ \t]+community[ \t]+([^[:space:]]+?)(?: \{|;)$"))),
    ("/snmp community", LazyLock::new(|| regex(r"/snmp community\r?\n([^/\r\n].*(?:\n[^/\r\n].*)*)"))),
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// Replaces whatever follows a word such as `password` on its line, and secrets of a known form, such as private keys.
/// Line numbers are preserved.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = mask_group(&AFTER_KEYWORD, text);
    for (_, form) in FORMS.iter().filter(|(sign, _)| text.contains(sign)) {
        masked = Cow::Owned(mask_group(form, &masked).into_owned());
    }
    masked
}

/// Masks each line of the pattern's one group.
fn mask_group<'a>(pattern: &Regex, text: &'a str) -> Cow<'a, str> {
    pattern.replace_all(text, |found: &Captures| {
        let (whole, secret) = (found.get_match(), found.get(1).expect("the group is not optional"));
        let lines = vec![MASK; secret.as_str().split('\n').count()].join("\n");
        [&text[whole.start()..secret.start()], &lines, &text[secret.end()..whole.end()]].concat()
    })
}

/// Masks the value of a named setting: all of it when the name says that it is a secret.
pub fn mask_setting<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    let name = name.rsplit('.').next().unwrap_or(name);
    if !value.is_empty() && AFTER_KEYWORD.is_match(&format!("{name} x")) { Cow::Borrowed(MASK) } else { mask(value) }
}

/// Whether a field of a captured packet can hold a password or a key, by its name or by holding raw payload.
pub fn is_packet_field(name: &str) -> bool {
    let telling = ["pass", "secret", "community", "key", "auth", "credential", "cookie", "token", "digest", "psk"];
    let raw = ["data", "payload", "text", "arg", "line", "info", "value", "segment_data", "reassembled"];
    let name = name.to_lowercase();
    let describes_only = name.ends_with("type") || name.ends_with("_id") || name.ends_with("len");
    !describes_only && (telling.iter().any(|word| name.contains(word)) || raw.iter().any(|word| name.ends_with(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_in_every_dialect() {
        for line in [
            "username a privilege 15 secret 0 hunter2",
            " neighbor 10.0.0.1 password hunter2",
            " ip ospf message-digest-key 1 md5 hunter2",
            " ip ospf authentication-key hunter2",
            "snmp-server community hunter2 RO",
            "crypto isakmp key hunter2 address 10.0.0.1",
            "set system login user a authentication plaintext-password 'hunter2'",
            "/user add name=a password=hunter2",
            " ip nhrp authentication hunter2",
            " glbp 1 authentication text hunter2",
            " standby authentication hunter2",
            "  authentication text hunter2",
            " ip rip authentication string hunter2",
            " pre-shared-key local hunter2",
            "  authentication mode hmac-sha-256 hunter2",
            " ipv6 ospf authentication ipsec spi 256 sha1 hunter2",
            "snmp-server user a g v3 auth sha-2 256 hunter2",
            "snmp-server host 10.0.0.1 version 2c hunter2",
            "rocommunity hunter2",
            "set security ike policy p pre-shared-key ascii-text hunter2",
            "set service snmp trap-target 10.0.0.1 community hunter2",
            "add name=a wpa2-pre-shared-key=hunter2",
            "add name=a tcp-md5-key=hunter2",
            "set enabled=yes trap-community=hunter2",
            "PresharedKey = hunter2",
            "    auth_pass hunter2",
            "DB_PASSWORD=hunter2",
            r#"{"api_token": "hunter2"}"#,
        ] {
            let masked = mask(line);
            assert!(!masked.contains("hunter2") && masked.ends_with("<secret>"), "{masked}");
        }
        assert_eq!(mask_setting("properties.default_password", "hunter2"), "<secret>");
    }

    #[test]
    fn only_the_secret_goes_and_every_line_keeps_its_place() {
        for (text, masked) in [
            (" path ftp://backup:hunter@2@10.0.0.1/r1", " path ftp://backup:<secret>@10.0.0.1/r1"),
            ("URL=redis://:hunter2@db", "URL=redis://:<secret>@db"),
            (" ip ospf message-digest-key 1 md5 hunter2", " ip ospf message-digest-key 1 md5 <secret>"),
            ("value \"$9$hunter2-Ab/c\";", "value \"<secret>\";"),
            (
                "snmp {\n  community hunter2 {\n  community hunter2;\n",
                "snmp {\n  community <secret> {\n  community <secret>;\n",
            ),
            ("/snmp community\nadd name=hunter2\n/ip route\n", "/snmp community\n<secret>\n/ip route\n"),
            ("add password=\\\r\n    hunter2\r\nadd name=b\r\n", "add password=<secret>\n<secret>\r\nadd name=b\r\n"),
        ] {
            assert_eq!(mask(text), masked);
            assert_eq!(mask(masked), masked);
        }
    }

    #[test]
    fn a_private_key_is_masked_line_by_line() {
        let text = "a\n-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----\nb\n";
        assert_eq!(mask(text), "a\n<secret>\n<secret>\n<secret>\nb\n");
    }

    #[test]
    fn other_lines_are_left_whole() {
        let text = "service password-encryption\nkey\n set community 65000:1\n description café\n\
            \x20 community PEERS members 65000:1;\n ip ospf authentication message-digest\n\
            url http://10.0.0.1:8080/a@b ssh://lab@host\necho $1$2\n";
        assert_eq!(mask(text), text);
    }
}
