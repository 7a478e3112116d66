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

/// Ids and keys have no fixed text, so they are known by their runs: of hexadecimal digits, of those and colons, of
/// letters and digits, and of base64. Each kind has these bits of a word, and the nth of them is set by a run of n.
const RUN_BITS: [u64; 4] = [0xfff, 0xfff << 12, 0xffff << 24, 0xff_ffff << 40];
const RUN_STARTS: u64 = 1 | 1 << 12 | 1 << 24 | 1 << 40;
/// For each byte, all the bits of each kind of run that it continues.
pub static RUNS: [u64; 256] = {
    let ([hex, address, word, base64], mut table, mut byte) = (RUN_BITS, [0; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            _ if byte.is_ascii_hexdigit() => hex | address | word | base64,
            _ if byte.is_ascii_alphabetic() => word | base64,
            b':' => address,
            b'+' | b'/' => base64,
            _ => 0,
        };
        byte += 1;
    }
    table
};

// The words of a sketch. The first 128 hold the symbols that follow a pair, and the next 62 those that follow a symbol.
const AFTER_ONE: u8 = 128;
const ANYWHERE: u8 = 190;
const RUN_LENGTHS: u8 = 191;

pub struct Sketch([u64; 192]);

struct Recent {
    sketches: [(String, Sketch); 4],
    newest: usize,
}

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
    pub fn run(kinds: u64, len: usize) -> Option<Self> {
        let kind = RUN_BITS.into_iter().find(|kind| kinds & kind != 0)?;
        let len = len.min(kind.count_ones() as usize).checked_sub(1)?;
        Some(Self { word: RUN_LENGTHS, bits: (kind & RUN_STARTS) << len })
    }
}

impl Sketch {
    /// Calls `read` with the sketch of the text. The last few are kept, since many patterns are tried on each text.
    pub fn with<T>(text: &str, read: impl FnOnce(&Self) -> T) -> T {
        /// Enough for a piece of an overlong line.
        const MAX_KEPT_LEN: usize = 384 * 1024;
        thread_local! {
            static RECENT: RefCell<Recent> =
                const { RefCell::new(Recent { sketches: [const { (String::new(), Sketch([0; _])) }; _], newest: 0 }) };
        }
        if text.len() > MAX_KEPT_LEN {
            let mut sketch = Self([0; _]);
            sketch.redraw(text);
            return read(&sketch);
        }
        RECENT.with_borrow_mut(|Recent { sketches, newest }| {
            let index = sketches.iter().position(|(known, _)| known == text).unwrap_or_else(|| {
                *newest = (*newest + 1) % sketches.len();
                let (known, sketch) = &mut sketches[*newest];
                text.clone_into(known);
                sketch.redraw(text);
                *newest
            });
            read(&sketches[index].1)
        })
    }

    fn redraw(&mut self, text: &str) {
        let words = &mut self.0;
        words.fill(0);
        let (mut first, mut second, mut symbols, mut run, mut runs) = (SPACE, SPACE, 0, 0, 0);
        for byte in text.bytes().map(usize::from) {
            let (symbol, bit) = (SYMBOL[byte], 1 << SYMBOL[byte]);
            words[usize::from(Probe::after_pair(first, second, bit).word)] |= bit;
            words[usize::from(Probe::after(second, bit).word)] |= bit;
            run = (run << 1 | RUN_STARTS) & RUNS[byte];
            (first, second, symbols, runs) = (second, symbol, symbols | bit, runs | run);
        }
        (words[usize::from(ANYWHERE)], words[usize::from(RUN_LENGTHS)]) = (symbols, runs);
        if symbols & 1 << NON_ASCII != 0 && text.contains(ODD_LETTERS) {
            words.fill(u64::MAX);
        }
    }

    pub fn has(&self, probe: &Probe) -> bool {
        self.0[usize::from(probe.word)] & probe.bits != 0
    }
}
