//! Sums such as `a + 4 * n + 8`, of values that do not change in a loop. All arithmetic is modulo 2^64.

use optbook_ir::{Type, Value};
use smallvec::SmallVec;

/// A value, extended to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub value: Value,
    pub signed: bool,
}

/// One atom, or the product of two.
pub type Product = (Atom, Option<Atom>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Sorted, each with its coefficient, which is not zero.
    pub terms: SmallVec<[(Product, i64); 2]>,
    pub constant: i64,
}

/// A value that is `start + step * k` in iteration `k` of a loop, counting from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affine {
    pub start: Sum,
    pub step: Sum,
}

impl Sum {
    pub fn number(constant: i64) -> Sum {
        Sum { terms: SmallVec::new(), constant }
    }

    /// A value of 64 bits, or one whose upper bits do not matter.
    pub fn of(value: Value) -> Sum {
        Sum::extended(value, true)
    }

    pub fn extended(value: Value, signed: bool) -> Sum {
        let (value, constant) = match value {
            Value::Int(..) if signed => return Sum::number(value.signed().unwrap_or(0)),
            Value::Int(..) => return Sum::number(value.unsigned().unwrap_or(0).cast_signed()),
            Value::Global(name, offset) => (Value::Global(name, 0), offset.into()),
            _ => (value, 0),
        };
        Sum { terms: SmallVec::from_slice(&[((Atom { value, signed }, None), 1)]), constant }
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_zero(&self) -> bool {
        self.as_number() == Some(0)
    }

    /// Whether no term is a product.
    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|((_, second), _)| second.is_none())
    }

    /// The sum without its constant.
    pub fn variable_part(&self) -> Sum {
        Sum { terms: self.terms.clone(), constant: 0 }
    }

    pub fn plus(&self, other: &Sum) -> Sum {
        self.plus_times(other, 1)
    }

    pub fn minus(&self, other: &Sum) -> Sum {
        self.plus_times(other, -1)
    }

    pub fn times(&self, factor: i64) -> Sum {
        Sum::default().plus_times(self, factor)
    }

    pub fn plus_times(&self, other: &Sum, factor: i64) -> Sum {
        let mut sum = self.clone();
        sum.constant = sum.constant.wrapping_add(other.constant.wrapping_mul(factor));
        other.terms.iter().for_each(|&(product, times)| sum.add_term(product, times.wrapping_mul(factor)));
        sum
    }

    /// The product, unless a term of it would have three atoms.
    pub fn product(&self, other: &Sum) -> Option<Sum> {
        let mut sum = self.times(other.constant).plus_times(&other.variable_part(), self.constant);
        for &(left, a) in &self.terms {
            for &(right, b) in &other.terms {
                let ((left, None), (right, None)) = (left, right) else { return None };
                sum.add_term((left.min(right), Some(left.max(right))), a.wrapping_mul(b));
            }
        }
        Some(sum)
    }

    /// The number by which `unit` must be multiplied to give this sum.
    pub fn ratio_to(&self, unit: &Sum) -> Option<i64> {
        let leading = |sum: &Sum| sum.terms.first().map_or(sum.constant, |term| term.1);
        leading(self).checked_div(leading(unit)).filter(|&ratio| unit.times(ratio) == *self)
    }

    /// The same sum, if only as many bits matter as `ty` has, with its numbers as small as they can be.
    pub fn wrapped(&self, ty: Type) -> Sum {
        let wrap = |number: i64| Value::int(ty, number).signed().unwrap_or(number);
        let mut sum = Sum::number(wrap(self.constant));
        self.terms.iter().for_each(|&(product, times)| sum.add_term(product, wrap(times)));
        sum
    }

    fn add_term(&mut self, product: Product, times: i64) {
        match self.terms.binary_search_by_key(&product, |term| term.0) {
            Ok(index) if self.terms[index].1 == times.wrapping_neg() => _ = self.terms.remove(index),
            Ok(index) => self.terms[index].1 = self.terms[index].1.wrapping_add(times),
            Err(index) if times != 0 => self.terms.insert(index, (product, times)),
            Err(_) => {}
        }
    }
}

impl Affine {
    pub fn fixed(start: Sum) -> Affine {
        Affine { start, step: Sum::default() }
    }

    /// Whether its value in each iteration is known at compile time.
    pub fn is_constant(&self) -> bool {
        self.start.terms.is_empty() && self.step.terms.is_empty()
    }

    /// Its value after that many steps.
    pub fn after(&self, steps: &Sum) -> Option<Sum> {
        Some(self.start.plus(&self.step.product(steps)?))
    }

    /// What it is after each iteration's step.
    pub fn advanced(&self) -> Affine {
        Affine { start: self.start.plus(&self.step), step: self.step.clone() }
    }

    pub fn plus_times(&self, other: &Affine, factor: i64) -> Affine {
        Affine { start: self.start.plus_times(&other.start, factor), step: self.step.plus_times(&other.step, factor) }
    }

    pub fn product(&self, other: &Affine) -> Option<Affine> {
        let (moving, fixed) = if other.step.is_zero() { (self, other) } else { (other, self) };
        fixed.step.is_zero().then_some(())?;
        Some(Affine { start: moving.start.product(&fixed.start)?, step: moving.step.product(&fixed.start)? })
    }
}
