//! Flattens typed values to words and back, so that operations can take and return any of them.

use crate::{Float, Mask, Type, Uint, Vec3};

/// Yields words in order.
pub trait Source<W> {
    /// The next word, which has the type `ty`.
    fn take(&mut self, ty: Type) -> W;
}

/// Accepts words in order.
pub trait Sink<W> {
    /// Adds a word.
    fn put(&mut self, word: W);
}

impl<W, F: FnMut(Type) -> W> Source<W> for F {
    fn take(&mut self, ty: Type) -> W {
        self(ty)
    }
}

impl<W> Sink<W> for Vec<W> {
    fn put(&mut self, word: W) {
        self.push(word);
    }
}

/// A value made of a fixed number of words.
pub trait Bundle<W>: Copy {
    /// How many words.
    const LEN: usize;

    /// Builds the value from the next [`Self::LEN`] words.
    fn take_from(source: &mut impl Source<W>) -> Self;

    /// Hands over the words in the order that [`Self::take_from`] reads them.
    fn put_into(self, sink: &mut impl Sink<W>);

    /// The words as a list.
    fn to_words(self) -> Vec<W> {
        let mut words = Vec::with_capacity(Self::LEN);
        self.put_into(&mut words);
        words
    }

    /// The inverse of [`Self::to_words`].
    ///
    /// # Panics
    /// If there are too few words.
    fn from_words(words: impl IntoIterator<Item = W>) -> Self {
        let mut words = words.into_iter();
        Self::take_from(&mut |_| words.next().expect("a word for every part of the value"))
    }
}

macro_rules! single {
    ($($name:ident),+) => {$(
        impl<W: Copy> Bundle<W> for $name<W> {
            const LEN: usize = 1;

            #[inline(always)]
            fn take_from(source: &mut impl Source<W>) -> Self {
                Self(source.take(Type::$name))
            }

            #[inline(always)]
            fn put_into(self, sink: &mut impl Sink<W>) {
                sink.put(self.0);
            }
        }
    )+};
}
single!(Float, Uint, Mask);

/// Implements [`Bundle`] for a struct that is generic over the word and whose fields are bundles.
#[macro_export]
macro_rules! bundle {
    ($name:ident { $($field:ident: $ty:ident),+ $(,)? }) => {
        impl<W: Copy> $crate::Bundle<W> for $name<W> {
            const LEN: usize = 0 $(+ <$ty<W> as $crate::Bundle<W>>::LEN)+;

            #[inline(always)]
            fn take_from(source: &mut impl $crate::Source<W>) -> Self {
                Self { $($field: $crate::Bundle::take_from(source)),+ }
            }

            #[inline(always)]
            fn put_into(self, sink: &mut impl $crate::Sink<W>) {
                $($crate::Bundle::put_into(self.$field, sink);)+
            }
        }
    };
}
bundle!(Vec3 { x: Float, y: Float, z: Float });

macro_rules! tuples {
    ($(($($part:ident $index:tt),+))+) => {$(
        impl<W, $($part: Bundle<W>),+> Bundle<W> for ($($part,)+) {
            const LEN: usize = 0 $(+ $part::LEN)+;

            #[inline(always)]
            fn take_from(source: &mut impl Source<W>) -> Self {
                ($($part::take_from(source),)+)
            }

            #[inline(always)]
            fn put_into(self, sink: &mut impl Sink<W>) {
                $(self.$index.put_into(sink);)+
            }
        }
    )+};
}
tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
