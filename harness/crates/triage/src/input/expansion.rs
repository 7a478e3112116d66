//! Guards against decompression bombs.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

pub const MAX_GIB: u64 = 2;
/// Logs compress by a factor of 10 to 100. Deflate's maximum is about 1,000.
pub const MAX_RATIO: u64 = 500;
/// Output up to this size is allowed whatever the ratio.
const ALWAYS_ALLOWED: u64 = 8 << 20;

/// Counts the bytes that go into and come out of one input's decompressors.
#[derive(Default)]
pub struct Expansion {
    pub packed: Cell<u64>,
    unpacked: Cell<u64>,
    pub exceeded: Cell<bool>,
}

impl Expansion {
    pub fn packed(self: Rc<Self>, stream: impl Read) -> impl Read {
        Metered(stream, move |bytes| {
            self.packed.update(|packed| packed + bytes);
            Ok(())
        })
    }

    pub fn unpacked(self: Rc<Self>, stream: impl Read) -> impl Read {
        Metered(stream, move |bytes| {
            self.check(bytes)?;
            self.unpacked.update(|unpacked| unpacked + bytes);
            Ok(())
        })
    }

    /// Fails if this many more unpacked bytes would exceed the limit.
    pub fn check(&self, bytes: u64) -> io::Result<()> {
        let allowed = self.packed.get().saturating_mul(MAX_RATIO).clamp(ALWAYS_ALLOWED, MAX_GIB << 30);
        if self.unpacked.get().saturating_add(bytes) > allowed {
            self.exceeded.set(true);
            return Err(io::Error::other("it expands too far"));
        }
        Ok(())
    }
}

struct Metered<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> io::Result<()>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.read(buffer)?;
        self.1(bytes as u64).map(|()| bytes)
    }
}
