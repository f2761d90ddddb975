//! Numbers for deals, which a file may name with any text.
//!
//! A whole number below 2^31 keeps its value, so it lines up with run folders. Every other deal
//! is numbered from 2^31 up, in order of appearance, where the two kinds can't collide.

use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use siphasher::sip::SipHasher13;

use super::words;
use crate::base::error::{Result, bail};
use crate::base::format::clip;
use crate::base::limits::NAME_CHARACTERS;

const FIRST_INVENTED: u32 = 1 << 31;
const NAMES_KEPT: usize = 100_000;

/// Whether a deal's number is the one that its file gave.
pub fn is_given(deal: u32) -> bool {
    deal < FIRST_INVENTED
}

#[derive(Default)]
pub struct DealNumbers {
    /// For each invented number, a hash of its text, so that a long name takes no more room than a short one.
    hashes: Vec<u64>,
    /// The places in `hashes` of the deals that have a text. A map would take twice the memory.
    named: HashTable<u32>,
    /// The first few texts, for a report to show.
    names: FxHashMap<u32, String>,
}

impl DealNumbers {
    /// The number of the deal that a file calls `name`, if that names one.
    #[inline]
    pub fn number(&mut self, name: &str) -> Result<Option<u32>> {
        if let Some(number) = name.parse().ok().filter(|&number| is_given(number)) {
            return Ok(Some(number));
        } else if name.is_empty() || words::is_missing(name) {
            return Ok(None);
        } else if let Some(whole) = without_zeros(name) {
            return self.number(whole);
        } else if let Some(number) = in_exponent_form(name) {
            return Ok(Some(number));
        } else if is_rounded(name) {
            bail!(
                "the deal {} has been rounded, so different deals may look alike; export that \
                 column as text, or remove it",
                words::shown(name)
            );
        }
        let key = SipHasher13::new().hash(name.as_bytes());
        if let Some(place) = self.named.find(key, |&place| self.hashes[place as usize] == key) {
            return Ok(Some(FIRST_INVENTED + place));
        }
        let number = self.invent()?;
        let place = number - FIRST_INVENTED;
        self.hashes[place as usize] = key;
        self.named.insert_unique(key, place, |&place| self.hashes[place as usize]);
        if self.names.len() < NAMES_KEPT {
            self.names.insert(number, clip(name, NAME_CHARACTERS));
        }
        Ok(Some(number))
    }

    pub fn name(&self, deal: u32) -> Option<&str> {
        self.names.get(&deal).map(String::as_str)
    }

    /// A number that no other deal has.
    pub fn invent(&mut self) -> Result<u32> {
        let Some(number) = FIRST_INVENTED.checked_add(self.hashes.len() as u32) else {
            bail!("there are more deals than the limit of 2^31; split the results");
        };
        self.hashes.push(0);
        Ok(number)
    }
}

/// A whole number written as `7.0`. Not as `1.000`, which may be a thousand.
fn without_zeros(name: &str) -> Option<&str> {
    let (whole, zeros) = name.split_once(['.', ','])?;
    (matches!(zeros, "0" | "00") && whole.parse::<i128>().is_ok()).then_some(whole)
}

/// A small whole number written as `1.2E+01`. Without its `+`, that could be hexadecimal.
fn in_exponent_form(name: &str) -> Option<u32> {
    let value: f64 = name.parse().ok().filter(|_| name.contains('+'))?;
    Some(value as u32).filter(|&number| f64::from(number) == value && number < FIRST_INVENTED)
}

/// A spreadsheet saves a long seed as `1.23457E+18`, with fewer digits than it had.
fn is_rounded(name: &str) -> bool {
    let Some((mantissa, exponent)) = name.split_once('+') else { return false };
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).count();
    mantissa.ends_with(['E', 'e'])
        && mantissa.chars().all(|c| c.is_ascii_digit() || "-.,Ee".contains(c))
        && exponent.parse().is_ok_and(|exponent: usize| exponent >= digits.max(11))
}
