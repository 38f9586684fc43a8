//! The startup script of VPCS: what it sets, and what VPCS rejects or silently changes.

use std::net::{Ipv4Addr, Ipv6Addr};

/// VPCS reads a longer line as two commands.
const MAX_LINE_LENGTH: usize = 127;
const MAX_NAME_LENGTH: usize = 12;
const DEFAULT_MTU: &str = "1500";
const DHCP: &str = "ip dhcp";
/// The start of the interface id that VPCS derives from its MAC address in autoconfiguration.
const AUTOCONFIGURED_ID: [u16; 3] = [0x2050, 0x79ff, 0xfe66];

/// The arguments of an `ip` command that sets an IPv4 address.
pub struct Address {
    pub address: Ipv4Addr,
    pub prefix_length: u32,
    pub gateway: Ipv4Addr,
}

impl Address {
    /// Parses `words`. VPCS accepts many syntaxes, and `save` writes a different one than users type.
    pub fn parse(words: &[&str]) -> Option<Self> {
        let ["ip", address, rest @ ..] = words else { return None };
        let mut parts = address.split('/').chain(rest.iter().map(|word| word.trim_start_matches('/')));
        let address = parts.next()?.parse().ok()?;
        let mut parsed = Self { address, prefix_length: 24, gateway: Ipv4Addr::UNSPECIFIED };
        for part in parts {
            match part.parse::<Ipv4Addr>() {
                Ok(mask) if mask.octets()[0] == 255 => parsed.prefix_length = mask.to_bits().count_ones(),
                Ok(gateway) => parsed.gateway = gateway,
                Err(_) => parsed.prefix_length = part.parse().ok()?,
            }
        }
        Some(parsed)
    }
}

/// Returns one spelling for each command that sets the IPv4 address. The record holds hashes of it.
pub fn normalize_address(words: &[&str]) -> Option<String> {
    if words == ["dhcp"] {
        return Some(DHCP.to_owned());
    }
    Address::parse(words)
        .map(|Address { address, prefix_length, gateway }| format!("ip {address}/{prefix_length} {gateway}"))
}

/// Returns the static IPv4 address that a script leaves the host with.
pub fn find_address(script: &str) -> Option<Ipv4Addr> {
    Some(Address::parse(&split_words(evaluate_script(script).first()?))?.address)
}

pub fn has_address(script: &str) -> bool {
    find_address(script).is_some() || evaluate_script(script).iter().any(|line| line == DHCP)
}

/// Returns the settings that a script leaves the host with, in a fixed order and spelling. GNS3 owns the host name.
pub fn evaluate_script(script: &str) -> Vec<String> {
    let [mut ipv4, mut ipv6, mut domain, mut dns, mut mtu] = [const { None }; 5];
    for words in script.lines().map(split_words) {
        let line = Some(words.join(" "));
        match words[..] {
            ["dhcp", ..] | ["ip", "dhcp", ..] => ipv4 = Some(DHCP.to_owned()),
            ["clear", "ip"] => (ipv4, domain, dns) = (None, None, None),
            ["clear", "ipv6"] => ipv6 = None,
            ["ip", "domain", ..] => domain = line,
            ["ip", "dns", server, ..] => dns = line.filter(|_| server != "0"),
            ["set", "mtu", size] => mtu = line.filter(|_| size != DEFAULT_MTU),
            ["ip", argument, ..] => {
                if let Some(address) = normalize_address(&words) {
                    (ipv4, mtu) = (Some(address), None);
                } else if let Some(Ok(address)) = argument.split('/').next().map(str::parse::<Ipv6Addr>) {
                    let length = argument.split('/').nth(1).or(words.get(2).copied().filter(|it| !it.contains(':')));
                    let is_static = address.segments()[4..7] != AUTOCONFIGURED_ID;
                    ipv6 = is_static.then(|| format!("ip {address}/{}", length.unwrap_or("64")));
                }
            }
            _ => {}
        }
    }
    if ipv4.as_deref() == Some(DHCP) {
        (domain, dns) = (None, None);
    }
    [ipv4, ipv6, domain, dns, mtu].into_iter().flatten().collect()
}

/// Returns the rule that `set pcname NAME` breaks. VPCS then calls itself `VPCS`, or changes the name.
pub fn check_name(name: &str) -> Option<&'static str> {
    let is_valid = name.len() <= MAX_NAME_LENGTH && !name.contains(['/', '=', '"']) && !["help", "?"].contains(&name);
    (!is_valid).then_some("VPCS accepts a host name of at most 12 bytes, without `/`, `=` or `\"`")
}

/// Returns a line of a script that VPCS would reject or change, with the rule that it breaks.
pub fn check_script(script: &str) -> Option<(&str, &'static str)> {
    script.lines().find_map(|line| Some((line, check_line(line)?)))
}

fn check_line(line: &str) -> Option<&'static str> {
    if line.len() > MAX_LINE_LENGTH {
        return Some("VPCS splits a line of more than 127 bytes, and runs the rest as a command");
    }
    let words = split_words(line);
    if words.first() == Some(&"ip") && line.contains(['#', ';']) {
        return Some("VPCS rejects an `ip` command that is followed by a comment; put the comment on its own line");
    }
    let Address { address, prefix_length, gateway } = Address::parse(&words)?;
    if !(1..=30).contains(&prefix_length) {
        Some("VPCS accepts prefix lengths 1 to 30, and changes any other to /24")
    } else if address.is_loopback() || address.is_multicast() || address.octets()[0] == 255 {
        Some("VPCS rejects loopback, multicast and 255.x.x.x addresses")
    } else if !gateway.is_unspecified() && words.get(3).is_some_and(|word| word.starts_with("255.")) {
        Some("VPCS needs a dotted mask before the gateway, as in `ip 10.0.0.1 255.255.255.0 10.0.0.254`")
    } else if !gateway.is_unspecified() && (address.to_bits() ^ gateway.to_bits()).leading_zeros() < prefix_length {
        Some("VPCS rejects a gateway outside the host's subnet")
    } else {
        None
    }
}

fn split_words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_commands_replace_earlier_ones() {
        let script = "set pcname A\nset mtu 1400\nip 10.0.0.1/24\nip 10.0.0.2 25\nip dns 1.1.1.1\nping 10.0.0.9\n";
        assert_eq!(evaluate_script(script), ["ip 10.0.0.2/25 0.0.0.0", "ip dns 1.1.1.1"]);
        assert_eq!(evaluate_script(&format!("{script}ip 2001:DB8:0::1 48\nclear ip\n")), ["ip 2001:db8::1/48"]);
        assert_eq!(evaluate_script("ip dns 1.1.1.1\ndhcp\nip 2001:db8::2050:79ff:fe66:6800/64"), ["ip dhcp"]);
    }
}
