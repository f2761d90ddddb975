//! Random streams.
//!
//! Only ChaCha8's raw output comes from a dependency. Ranges and shuffles are defined here, so that
//! no update can change a seeded game.

use rand_chacha::ChaCha8Core;
use rand_chacha::rand_core::SeedableRng;
use rand_chacha::rand_core::block::Generator;

/// The numbers that ChaCha gives at a time.
const BLOCK: usize = 64;

/// A seeded random stream, the same on every platform.
///
/// ```
/// # use topseed_games::Rng;
/// assert_eq!(Rng::new(7).pick(&['a', 'b', 'c']), Rng::new(7).pick(&['a', 'b', 'c']));
/// ```
#[derive(Debug)]
pub struct Rng {
    chacha: ChaCha8Core,
    /// The numbers from `next` on are unused.
    block: [u32; BLOCK],
    next: usize,
}

impl Clone for Rng {
    #[inline]
    fn clone(&self) -> Self {
        Self { chacha: self.chacha.clone(), ..*self }
    }

    /// A derived one would copy the block twice.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.chacha.clone_from(&source.chacha);
        self.block = source.block;
        self.next = source.next;
    }
}

impl Rng {
    /// The stream keyed by one number.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self::keyed([seed, 0, 0, 0])
    }

    /// The stream keyed by four numbers.
    #[doc(hidden)]
    #[inline]
    pub fn keyed(words: [u64; 4]) -> Self {
        Self { chacha: chacha(words), block: [0; BLOCK], next: BLOCK }
    }

    /// Resets to [`Rng::new`] of `seed`, and computes the first block now, so that its clones
    /// needn't each do that.
    #[doc(hidden)]
    #[inline]
    pub fn reseed(&mut self, seed: u64) {
        self.chacha = chacha([seed, 0, 0, 0]);
        self.refill();
    }

    #[inline]
    fn refill(&mut self) {
        self.chacha.generate(&mut self.block);
        self.next = 0;
    }

    #[inline]
    fn half_word(&mut self) -> u32 {
        if self.next >= BLOCK {
            self.refill();
        }
        self.next += 1;
        self.block[self.next - 1]
    }

    /// 64 random bits.
    #[inline]
    pub fn word(&mut self) -> u64 {
        let [low, high] = match self.block.get(self.next..self.next + 2) {
            Some(&[low, high]) => {
                self.next += 2;
                [low, high]
            }
            _ => [self.half_word(), self.half_word()],
        };
        u64::from(high) << 32 | u64::from(low)
    }

    /// A number in `0..bound`. The bias is below `bound` in 2^32.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.half_word()) * bound as u64) >> 32) as usize
    }

    /// A number in `0.0..1.0`.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// One of `items`, which must not be empty.
    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Puts `items` in a uniformly random order.
    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[inline]
fn chacha(words: [u64; 4]) -> ChaCha8Core {
    let mut key = [0; 32];
    for (bytes, word) in key.chunks_exact_mut(8).zip(words) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    ChaCha8Core::from_seed(key)
}

/// Takes a number in `0..bound` from a random word, leaving the rest of its randomness in it.
/// Small choices then cost one multiplication; the product of the bounds must stay far below 2^64.
#[inline]
pub(crate) fn take_below(word: &mut u64, bound: usize) -> usize {
    let product = u128::from(*word) * bound as u128;
    *word = product as u64;
    (product >> 64) as usize
}

#[test]
fn a_stream_is_chachas_own_also_when_it_is_reseeded() {
    use rand_chacha::rand_core::Rng as _;
    let mut ours = Rng::new(0);
    for _ in 0..2 {
        let mut theirs = rand_chacha::ChaCha8Rng::from_seed([0; 32]);
        for _ in 0..300 {
            assert_eq!(ours.half_word(), theirs.next_u32());
            assert_eq!(ours.word(), theirs.next_u64());
        }
        ours.reseed(0);
    }
}
