//! Masks IP addresses, optionally keeping those that were configured rather than allocated.

use std::borrow::Cow;
use std::net::IpAddr;

use regex::Captures;

use crate::pattern::{Pattern, pattern};

static ADDRESS: Pattern = pattern(concat!(
    r"\[[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*(?:%\w+)?\]|\b(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}\b",
    r"|\b[0-9a-f]{4}(?::[0-9a-f]{1,4})*::[0-9a-f:]*[0-9a-f]\b|\b\d{1,3}(?:\.\d{1,3}){3}\b"
));

/// Replaces each address with `<ip>`, unless `keep` accepts it.
pub fn mask_addresses(text: &str, keep: impl Fn(IpAddr) -> bool) -> Cow<'_, str> {
    ADDRESS.rewrite(text, |found: &Captures| {
        let is_kept = found[0].trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| keep(ip.to_canonical()));
        if is_kept { found[0].to_owned() } else { "<ip>".to_owned() }
    })
}

/// Whether the address is the same in every run. Nodes, pods and most Services get theirs from private ranges.
pub fn is_static(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => match address.octets() {
            // The usual pod subnet, and the subnet of kuberepro's nodes.
            [10, 244, ..] | [198, 18 | 19, ..] => false,
            // The start of the Service subnet is for static addresses. In any subnet, .1 is the API and .10 is DNS.
            [10, 96, 0, _] | [10, _, 0, 1 | 10] | [100, 64..128, 0, 1 | 10] => true,
            [100, 64..128, ..] => false,
            _ => !address.is_private(),
        },
        IpAddr::V6(address) => match address.segments() {
            [0xfd00, 0x10, 0x96, 0, 0, 0, 0, 0..256] => true,
            _ => !address.is_unique_local() && !address.is_unicast_link_local(),
        },
    }
}
