//! The inputs that an answer is tried on: edge cases, the exercise's own cases, and more drawn from a seed.

use crate::arithmetic;
use crate::manifest::{Domain, Fixed, Manifest};
use crate::signature::{Number, Shape, Signature};
use anyhow::{Context, bail};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

const DRAWN_CASES: usize = 96;
const LONGEST_ARRAY: f64 = (1 << 22) as f64;

/// One argument for each parameter.
pub type Input = Vec<Argument>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Argument {
    Number(u64),
    Array(Vec<u64>),
    /// A pointer to an element of another parameter's array.
    Into {
        parameter: usize,
        element: usize,
    },
}

/// The smallest come first, so the first failure is one that a person can follow.
pub fn cases(manifest: &Manifest, seed: u64) -> anyhow::Result<Vec<Input>> {
    let mut random = Rng::with_seed(seed);
    let unfixed = Fixed::new();
    let fixed = manifest.cases.iter().chain(std::iter::repeat_n(&unfixed, DRAWN_CASES));
    let mut inputs = fixed
        .enumerate()
        .map(|(round, fixed)| draw(manifest, fixed, Some(round), &mut random))
        .collect::<anyhow::Result<Vec<_>>>()?;
    let size = |input: &Input| {
        let parts = input.iter().zip(&manifest.signature.parameters).map(|(argument, (_, shape))| match argument {
            Argument::Number(bits) => (0, shape.number.integer(*bits).unsigned_abs().min(u64::MAX.into())),
            Argument::Array(values) => (
                values.len(),
                values.iter().map(|&bits| shape.number.integer(bits).unsigned_abs().min(u64::MAX.into())).sum(),
            ),
            Argument::Into { .. } => (0, 0),
        });
        parts.fold((0, 0), |(length, magnitude), part| (length + part.0, magnitude + part.1))
    };
    inputs.sort_by_cached_key(|input| (size(input), input.clone()));
    inputs.dedup();
    Ok(inputs)
}

/// An input with these values, and evenly random ones for the rest.
pub fn typical(manifest: &Manifest, fixed: &Fixed, seed: u64) -> anyhow::Result<Input> {
    draw(manifest, fixed, None, &mut Rng::with_seed(seed))
}

/// A `round` of testing leans toward edge values, and walks through the small ones.
fn draw(manifest: &Manifest, fixed: &Fixed, round: Option<usize>, random: &mut Rng) -> anyhow::Result<Input> {
    let parameters = &manifest.signature.parameters;
    let mut input = vec![Argument::Number(0); parameters.len()];
    // Lengths depend on numbers, so those come first.
    let mut order: Vec<usize> = (0..parameters.len()).collect();
    order.sort_by_key(|&index| parameters[index].1.is_pointer);
    for index in order {
        let (name, Shape { number, is_pointer }) = &parameters[index];
        let domain = manifest.inputs.get(name).cloned().unwrap_or_default();
        input[index] = match fixed.get(name) {
            Some(value) => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                parse(&manifest.signature, index, &text, &domain)
                    .with_context(|| format!("`{text}` is no value for `{name}`"))?
            }
            None if !is_pointer => {
                let style = round.map_or(Style::Even, |round| {
                    if round < 34 && random.u8(..4) > 0 { Style::Nth(round) } else { Style::any(random) }
                });
                Argument::Number(pick(*number, &domain, style, random))
            }
            None => {
                let length = length(&manifest.signature, &input, &domain)
                    .with_context(|| format!("`{name}` has no sound `length`"))?;
                let style = round.map_or(Style::Even, |_| Style::any(random));
                let mut values: Vec<u64> = (0..length).map(|_| pick(*number, &domain, style, random)).collect();
                if domain.sorted {
                    values.sort_by_key(|&bits| number.integer(bits));
                }
                values.extend(domain.terminated.then_some(0));
                match domain.may_alias.as_ref().filter(|_| round.is_some() && random.bool()) {
                    Some(other) => alias(&manifest.signature, &mut input[..index], other, values, random)?,
                    None => Argument::Array(values),
                }
            }
        };
    }
    Ok(input)
}

/// Points into the array of the parameter `other`, which grows by some of `values` if it must.
fn alias(
    signature: &Signature,
    earlier: &mut [Argument],
    other: &str,
    values: Vec<u64>,
    random: &mut Rng,
) -> anyhow::Result<Argument> {
    let parameter = signature.parameters.iter().position(|(name, _)| name == other).unwrap_or(usize::MAX);
    let Some(Argument::Array(array)) = earlier.get_mut(parameter) else {
        bail!("`may-alias` must name an earlier array")
    };
    let element = random.usize(..array.len().clamp(1, 6));
    let missing = (element + values.len()).saturating_sub(array.len());
    array.extend(&values[values.len() - missing..]);
    Ok(Argument::Into { parameter, element })
}

/// How many elements a pointer's array has, given the numbers in `input`.
pub fn length(signature: &Signature, input: &Input, domain: &Domain) -> Option<usize> {
    let variable = |wanted: &str| {
        let index = signature.parameters.iter().position(|(name, _)| name == wanted)?;
        let Argument::Number(bits) = input[index] else { return None };
        Some(signature.parameters[index].1.number.integer(bits) as f64)
    };
    arithmetic::evaluate(domain.length.as_deref().unwrap_or("1"), &variable)
        .filter(|&length| length <= LONGEST_ARRAY)
        .map(|length| length as usize)
}

#[derive(Clone, Copy)]
enum Style {
    Even,
    Small,
    Edge,
    /// So many steps up from zero, or from the least value if that is above zero.
    Nth(usize),
    /// Of any magnitude, small ones as often as large.
    Scaled,
}

impl Style {
    fn any(random: &mut Rng) -> Style {
        [Style::Even, Style::Even, Style::Small, Style::Edge, Style::Edge, Style::Scaled][random.usize(..6)]
    }
}

fn pick(number: Number, domain: &Domain, style: Style, random: &mut Rng) -> u64 {
    let (least, greatest) = domain.range.map_or(number.limits(), |(a, b)| (a.min(b).into(), a.max(b).into()));
    let value = match style {
        Style::Even => random.i128(least..=greatest),
        Style::Small => least.max(0).min(greatest) + random.i128(-9..=9),
        Style::Nth(steps) => least.max(0) + steps as i128,
        Style::Scaled => random.i128(least..=greatest) >> random.u32(..(greatest - least).max(2).ilog2()),
        Style::Edge => {
            let power = 1 << random.u32(..=greatest.max(1).ilog2());
            [least, least, least + 1, -1, 0, 1, power - 1, power, power + 1, greatest - 1, greatest, greatest]
                [random.usize(..12)]
        }
    };
    let step = i128::from(domain.multiple_of.unwrap_or(1).max(1));
    let value = value.clamp(least, greatest) / step * step;
    match number {
        Number::Integer { .. } => number.of_integer(value),
        // Eighths add up exactly, so an answer may add them in any order.
        _ => number.of_real(value as f64 + if value < greatest { f64::from(random.u8(..8)) / 8.0 } else { 0.0 }),
    }
}

/// Reads a parameter's value: `7`, `{1, 2, 3}`, `"text"`, or for a pointer into another array `a`, `a + 1` or `&a[1]`.
pub fn parse(signature: &Signature, index: usize, text: &str, domain: &Domain) -> Option<Argument> {
    let (Shape { number, is_pointer }, text) = (signature.parameters[index].1, text.trim());
    if !is_pointer {
        return number.parse(text).map(Argument::Number);
    }
    if let Some(string) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return Some(Argument::Array(string.bytes().chain([0]).map(u64::from).collect()));
    }
    let (name, element) =
        text.trim_start_matches('&').trim_end_matches(']').split_once(['+', '[']).unwrap_or((text, "0"));
    if let Some(parameter) =
        signature.parameters.iter().position(|(other, shape)| other == name.trim() && shape.is_pointer)
    {
        return Some(Argument::Into { parameter, element: element.trim().parse().ok()? });
    }
    let items = text.trim_matches(['{', '}', '[', ']']).split([',', ' ']).filter(|item| !item.is_empty());
    let mut values = items.map(|item| number.parse(item)).collect::<Option<Vec<u64>>>()?;
    values.extend((domain.terminated && values.last() != Some(&0)).then_some(0));
    Some(Argument::Array(values))
}

/// Such as `values = {3, 1, 4}, n = 3`.
pub fn show(signature: &Signature, input: &Input) -> String {
    let show = |(argument, (name, shape)): (&Argument, &(String, Shape))| match argument {
        Argument::Number(bits) => format!("{name} = {}", shape.number.show(*bits)),
        Argument::Array(values) => format!("{name} = {}", shape.number.show_all(values)),
        Argument::Into { parameter, element } => format!("{name} = &{}[{element}]", signature.parameters[*parameter].0),
    };
    input.iter().zip(&signature.parameters).map(show).collect::<Vec<_>>().join(", ")
}
