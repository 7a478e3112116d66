//! A summary of a text, made in one pass, that shows most patterns not to match it.

use std::cell::RefCell;

/// A set of symbols, one bit each. A symbol is a letter in either case, any digit, or another character.
pub type Symbols = u64;

const DIGIT: u8 = 26;
const SPACE: u8 = 27;
const CONTROL: u8 = 28;
pub const NON_ASCII: u8 = 29;
/// Where case is ignored, these match `s` and `k`.
pub const ODD_LETTERS: [char; 2] = ['\u{17f}', '\u{212a}'];

pub static SYMBOL: [u8; 256] = {
    let (mut table, mut byte, mut punctuation) = ([NON_ASCII; 256], 0_u8, NON_ASCII);
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' => byte.to_ascii_lowercase() - b'a',
            b'0'..=b'9' => DIGIT,
            b' ' => SPACE,
            _ if byte.is_ascii_control() => CONTROL,
            _ => {
                punctuation += 1;
                punctuation
            }
        };
        byte += 1;
    }
    table
};

/// Ids and keys have no fixed text, so they are known by their runs: of hexadecimal, alphanumeric and base64 digits.
/// Each kind has this many bits of a word, and the nth is set by a run of n.
const RUN_BITS: u32 = 21;
const RUN_STARTS: u64 = 1 | 1 << RUN_BITS | 1 << (2 * RUN_BITS);
/// For each byte, all the bits of each kind of run that it continues.
pub static RUNS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        let is_base64 = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
        let starts = byte.is_ascii_hexdigit() as u64
            | (byte.is_ascii_alphanumeric() as u64) << RUN_BITS
            | (is_base64 as u64) << (2 * RUN_BITS);
        table[byte as usize] = starts * ((1 << RUN_BITS) - 1);
        byte += 1;
    }
    table
};

// The words of a sketch. The first 128 hold the symbols that follow a pair, and the next 62 those that follow a symbol.
const AFTER_ONE: u8 = 128;
const ANYWHERE: u8 = 190;
const RUN_LENGTHS: u8 = 191;

pub struct Sketch([u64; 192]);

/// Asks a sketch whether one of its words has any of these bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    word: u8,
    bits: u64,
}

impl Probe {
    pub fn anywhere(bits: Symbols) -> Self {
        Self { word: ANYWHERE, bits }
    }

    pub fn after(symbol: u8, bits: Symbols) -> Self {
        Self { word: AFTER_ONE + symbol, bits }
    }

    pub fn after_pair(first: u8, second: u8, bits: Symbols) -> Self {
        Self { word: first.wrapping_mul(37).wrapping_add(second) % AFTER_ONE, bits }
    }

    /// A run of the narrowest of these `kinds`, which come from [`RUNS`].
    pub fn run(kinds: u64, len: u32) -> Self {
        Self { word: RUN_LENGTHS, bits: 1 << (kinds.trailing_zeros() + len.min(RUN_BITS) - 1) }
    }
}

impl Sketch {
    /// Calls `read` with the sketch of the text. The last one is kept, since many patterns are tried on each text.
    pub fn with<T>(text: &str, read: impl FnOnce(&Self) -> T) -> T {
        const MAX_KEPT_LEN: usize = 64 * 1024;
        thread_local! {
            static LAST: RefCell<(String, Sketch)> = const { RefCell::new((String::new(), Sketch([0; _]))) };
        }
        if text.len() > MAX_KEPT_LEN {
            return read(&Self::of(text));
        }
        LAST.with_borrow_mut(|(last, sketch)| {
            if last != text {
                text.clone_into(last);
                *sketch = Self::of(text);
            }
            read(sketch)
        })
    }

    fn of(text: &str) -> Self {
        let mut words = [0; _];
        let (mut first, mut second, mut symbols, mut run, mut runs) = (SPACE, SPACE, 0, 0, 0);
        for byte in text.bytes().map(usize::from) {
            let (symbol, bit) = (SYMBOL[byte], 1 << SYMBOL[byte]);
            words[usize::from(Probe::after_pair(first, second, bit).word)] |= bit;
            words[usize::from(Probe::after(second, bit).word)] |= bit;
            run = (run << 1 | RUN_STARTS) & RUNS[byte];
            (first, second, symbols, runs) = (second, symbol, symbols | bit, runs | run);
        }
        (words[usize::from(ANYWHERE)], words[usize::from(RUN_LENGTHS)]) = (symbols, runs);
        let has_odd_letter = symbols & 1 << NON_ASCII != 0 && text.contains(ODD_LETTERS);
        Self(if has_odd_letter { [u64::MAX; _] } else { words })
    }

    pub fn has(&self, probe: &Probe) -> bool {
        self.0[usize::from(probe.word)] & probe.bits != 0
    }
}
