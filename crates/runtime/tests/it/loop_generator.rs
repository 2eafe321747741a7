//! Writes C programs full of loops: every counter type, stride and test, bounds at the ends of their types, and
//! arrays that overlap. Each loop is simulated first, so that it ends and has no undefined behaviour.

use fastrand::Rng;
use std::fmt::Write;

/// A name, a width, and whether it is signed.
type Integer = (&'static str, u32, bool);

#[rustfmt::skip]
const INTEGERS: [Integer; 8] = [
    ("int", 32, true), ("unsigned", 32, false), ("long", 64, true), ("unsigned long", 64, false),
    ("signed char", 8, true), ("unsigned char", 8, false), ("short", 16, true), ("unsigned short", 16, false),
];

const PRELUDE: &str = "int printf(const char *, ...);
#define SIZE 4096
#define ARRAY(T, name) T name[SIZE]; \\
  __attribute__((noinline)) void fill_##name(void) { unsigned x = 7; \\
    for (int i = 0; i < SIZE; i++) { x = x * 1103515245 + 12345; \\
      name[i] = (T)0.5 ? (T)((int)(x >> 20) - 2048) / 8 : (T)(x * 0x9e3779b97f4a7c15 >> i % 5 * 14); } }
ARRAY(int, m0) ARRAY(unsigned, m1) ARRAY(long, m2) ARRAY(unsigned long, m3) ARRAY(signed char, m4)
ARRAY(unsigned char, m5) ARRAY(short, m6) ARRAY(unsigned short, m7) ARRAY(float, m8) ARRAY(double, m9)
unsigned g;
/* The counter may step over the bound and go on, since the loop has another way out. */
__attribute__((noinline)) int steps_over(int *a, int bound) {
  int found = 0;
  for (int i = 0; i != bound; i += 2) if (found += 1 + (a[i] & 1), found > 19) break;
  return found;
}
__attribute__((noinline)) unsigned hash(void *p, int n) {
  unsigned h = 0;
  for (int i = 0; i < n; i++) h = h * 31 + ((unsigned char *)p)[i];
  return h;
}
";

const FIRST_CALLS: &str = "  fill_m0(); printf(\"%d %d\\n\", steps_over(m0, 5), steps_over(m0, 6));\n";

pub fn program(seed: u64, functions: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let (mut text, mut calls) = (PRELUDE.to_string(), FIRST_CALLS.to_string());
    for index in 0..functions {
        function(&mut rng, index, &mut text, &mut calls);
    }
    format!("{text}int main(void) {{\n{calls}}}\n")
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// `for (i = start; i test bound; i += step)`, or the same with the test after the body.
#[derive(Clone, Copy)]
struct Counter {
    ty: Integer,
    start: i128,
    test: &'static str,
    bound: i128,
    step: i128,
    tests_last: bool,
}

impl Counter {
    fn range(&self) -> (i128, i128) {
        let size = 1i128 << self.ty.1;
        if self.ty.2 { (-size / 2, size / 2 - 1) } else { (0, size - 1) }
    }

    /// The values that the body sees, if they are few and nothing overflows.
    fn values(&self) -> Option<Vec<i128>> {
        let ((low, high), mut i, mut values) = (self.range(), self.start, Vec::new());
        let holds = |i: i128| self.test.contains(['>', '=', '<'][(1 - (i - self.bound).signum()) as usize]);
        let holds = |i| if self.test == "!=" { i != self.bound } else { holds(i) };
        if ![self.start, self.bound].iter().all(|end| (low..=high).contains(end)) {
            return None;
        }
        while holds(i) || (self.tests_last && values.is_empty()) {
            values.push(i);
            i += self.step;
            if values.len() > 300 || (self.ty.2 && self.ty.1 >= 32 && !(low..=high).contains(&i)) {
                return None;
            }
            i = (i - low).rem_euclid(high - low + 1) + low;
        }
        Some(values)
    }

    fn literal(&self, number: i128) -> String {
        format!("({}){}ul", self.ty.0, number as u64)
    }

    /// Other ends for the same loop, near `centre`.
    fn moved(mut self, rng: &mut Rng, centre: i128, fixed: (bool, bool)) -> Counter {
        let length = if rng.bool() { rng.i128(-2..6) } else { rng.i128(0..70) } * self.step + pick(rng, &[0, 0, 1, -1]);
        match fixed {
            (true, true) => {}
            (true, false) => self.bound = self.start + length,
            (false, true) => self.start = self.bound - length,
            _ if rng.bool() => (self.start, self.bound) = (centre, centre + length),
            _ => (self.start, self.bound) = (centre - length, centre),
        }
        self
    }
}

/// The counter for the first call, and those for further calls that differ only in what is not `fixed`.
fn counters(rng: &mut Rng, fixed: (bool, bool), is_simple: bool) -> Vec<Counter> {
    loop {
        let ty = if rng.bool() { INTEGERS[rng.usize(..4)] } else { pick(rng, &INTEGERS) };
        let step = pick(rng, &[1, 1, 1, 1, 1, 1, 1, -1, -1, 2, 3, 4, -2, -5]);
        let test =
            pick(rng, if step > 0 { &["<", "<", "<", "<=", "!=", ">"] } else { &[">", ">", ">=", ">=", "!=", "<"] });
        let model = Counter { ty, start: 0, test, bound: 0, step, tests_last: rng.u8(..6) == 0 };
        let centre = pick(rng, &[0, 0, 0, 0, 1, 5, model.range().0, model.range().1, model.range().1 / 2]);
        let first = model.moved(rng, centre, (false, false));
        let others = (0..8).map(|_| first.moved(rng, centre, fixed)).filter(|other| other.values().is_some());
        let is_ordinary = step.abs() == 1 && centre.abs() < 9 && ty.1 >= 32;
        if first.values().is_some() && (is_ordinary || !is_simple) {
            return [first].into_iter().chain(others.take(if fixed == (true, true) { 1 } else { 4 })).collect();
        }
    }
}

fn function(rng: &mut Rng, index: usize, text: &mut String, calls: &mut String) {
    let fixed = (rng.bool(), rng.u8(..3) == 0);
    let is_simple = rng.bool();
    let counters = counters(rng, fixed, is_simple);
    let first = counters[0];
    let values: Vec<i128> = counters.iter().flat_map(|counter| counter.values().unwrap()).collect();
    let near = |centre: i128| values.iter().all(|value| (value - centre).abs() < 400);
    let position = match () {
        () if near(0) => "i".to_string(),
        () if near(first.start) => format!("(long)(i - {} + 400)", first.literal(first.start)),
        () => "(i & 63)".to_string(),
    };
    let target = rng.usize(..10);
    let source = if rng.u8(..3) == 0 { rng.usize(..10) } else { target };
    let name = |array: usize| INTEGERS.get(array).map_or(if array == 8 { "float" } else { "double" }, |ty| ty.0);
    let writer = Writer { position, target: name(target), source: name(source), is_simple: is_simple || rng.bool() };
    let body: String = (0..pick(rng, &[1, 1, 1, 2, 3])).map(|_| writer.statement(rng, 0)).collect();

    let end = |is_fixed, number, name: &str| if is_fixed { first.literal(number) } else { name.into() };
    let (start, bound) = (end(fixed.0, first.start, "start"), end(fixed.1, first.bound, "bound"));
    let (test, step) = (format!("i {} {bound}", first.test), format!("i += {}", first.step));
    let mut whole = match first.tests_last {
        true => format!("i = {start}; do {{ {body} }} while ({step}, {test});"),
        false => format!("for (i = {start}; {test}; {step}) {{ {body} }}"),
    };
    if rng.u8(..8) == 0 {
        whole = format!("for (int r = 0; r < k; r++) {{ {whole} a++; u += r; }}");
    }
    let result = pick(
        rng,
        &[
            "s + u",
            "s + u + (long)m",
            "s + u + (long)m + i",
            "s + (unsigned long)(p - a) + n + (long)m",
            "u + (long)t + (long)m + (long)f",
        ],
    );
    let Writer { target: to, source: from, .. } = writer;
    let (counter, sum) = (first.ty.0, pick(rng, &["unsigned", "unsigned", "unsigned long", "unsigned char", "short"]));
    writeln!(
        text,
        "__attribute__((noinline)) unsigned long f{index}({to} *a, {from} *b, {from} *c, {counter} start, {counter} bound, int k) {{
  {counter} i = 0; {sum} s = 1; unsigned long u = k; {from} m = b[0]; {to} *p = a, t = 0; int n = 0; double f = 0;
  {whole}\n  return {result};\n}}"
    )
    .unwrap();
    for counter in counters {
        let [b, c] = [(); 2].map(|()| 1900 + pick(rng, &[0, 0, 1, -1, 2, -3, 4, -4, 15, -15, -16, 17, 400, -400, 400]));
        let (start, bound, k) = (counter.literal(counter.start), counter.literal(counter.bound), rng.u8(..4));
        let call = format!("f{index}(m{target} + 1900, m{source} + {b}, m{source} + {c}, {start}, {bound}, {k})");
        writeln!(calls, "  fill_m{target}(); fill_m{source}(); printf(\"f{index} %lu\", {call});").unwrap();
        writeln!(calls, "  printf(\" %u %u\\n\", g, hash(m{target}, sizeof m{target}));").unwrap();
    }
}

struct Writer {
    /// A small number that follows the counter.
    position: String,
    /// The element types of `a`, and of `b` and `c`.
    target: &'static str,
    source: &'static str,
    /// Whether to keep to what can be vectorized.
    is_simple: bool,
}

fn is_real(ty: &str) -> bool {
    matches!(ty, "float" | "double")
}

impl Writer {
    fn element(&self, rng: &mut Rng, array: &str) -> String {
        let forms = [
            "@",
            "@",
            "@",
            "@",
            "@ + 1",
            "(long)@ - 2",
            "(long)@ + k",
            "2 * @",
            "3 * (long)@ + 1",
            "k * (long)@",
            "9 - (long)@",
            "k",
        ];
        format!("{array}[{}]", pick(rng, &forms[..if self.is_simple { 7 } else { 12 }]).replace('@', &self.position))
    }

    /// An expression that cannot overflow.
    fn value(&self, rng: &mut Rng, depth: u32) -> String {
        let [b, c] = ["b", "c"].map(|array| self.element(rng, array));
        if depth == 0 {
            return pick(rng, &[&b, &b, &c, &c, "k", "3", "100", &format!("(short){}", self.position)]).to_string();
        }
        let (x, y) = (self.value(rng, depth - 1), self.value(rng, 0));
        let is_narrow = self.source.contains("char") || (self.source.contains("short") && depth == 1);
        let wrapping = if self.source.contains("long") { "(unsigned long)" } else { "(unsigned)" };
        let cast = if is_real(self.source) || is_narrow { "" } else { wrapping };
        match rng.u8(..if is_real(self.source) { 7 } else { 12 }) {
            0 | 1 => format!("({cast}{x} + {y})"),
            2 => format!("({cast}{x} - {y})"),
            3 => format!("({}{x} * {y})", if self.source == "unsigned short" { wrapping } else { cast }),
            4 => format!("({x} {} {y} ? {x} : {y})", pick(rng, &["<", ">", "<=", ">="])),
            5 => format!("({b} {} {y} ? {x} : 7)", pick(rng, &["<", ">", "==", "!=", ">="])),
            6 => format!("({x} / {})", pick(rng, &[2, 4, 3])),
            7 => format!("({x} {} {y})", pick(rng, &["&", "|", "^"])),
            8 => format!("({x} >> {})", pick(rng, &["1", "3", "9", "k"])),
            9 => format!("({wrapping}{x} << {})", pick(rng, &["1", "4", "k"])),
            10 if rng.bool() => format!("((unsigned){b} << 7 | (unsigned){b} >> 25)"),
            10 => format!("({x} {} {y})", pick(rng, &["<", "==", ">"])),
            _ => format!("({}){x}", pick(rng, &INTEGERS).0),
        }
    }

    fn statement(&self, rng: &mut Rng, depth: u32) -> String {
        let (a, b) = (self.element(rng, "a"), self.element(rng, "b"));
        // A floating-point value may be too large for an integer, unless it is straight from an unchanged array.
        let value = match (is_real(self.source), is_real(self.target)) {
            (true, false) => format!("(int){b}"),
            (true, true) if self.source == self.target => {
                format!("({} > 0 ? {b} * 0.5f : {b} + 1)", self.element(rng, "c"))
            }
            _ => {
                let depth = rng.u32(..3);
                self.value(rng, depth)
            }
        };
        let integer = if is_real(self.source) { format!("(long){b}") } else { value.clone() };
        match rng.u8(..if self.is_simple || depth > 1 { 11 } else { 22 }) {
            0..=4 => format!("{a} = {value}; "),
            5 => format!("{a} = {}; ", pick(rng, &["0", "-1", "k", if is_real(self.source) { "1" } else { &b }])),
            6 | 7 => format!("s {}= (unsigned long){integer}; ", pick(rng, &["+", "+", "-", "^", "|", "&", "*"])),
            8 => format!("if ({b} {} m) m = {b}; ", pick(rng, &["<", ">", ">="])),
            9 => format!("if ({b} > 5) {}; ", pick(rng, &["n++", "u += 3", &format!("s += (unsigned){integer}")])),
            10 => {
                pick(rng, &["u += i; ", "u += 3; ", "u += k; n--; ", "s += (unsigned)i * k; ", "t = k; "]).to_string()
            }
            11 => format!("if ({b} > 90) {}; ", pick(rng, &["break", "continue", "return (unsigned long)i + s"])),
            12 => format!("if (k & 1) {{ {} }} else {{ {} }} ", self.statement(rng, 2), self.statement(rng, 2)),
            13 => format!("if ({b} > 0) {{ {} }} ", self.statement(rng, depth + 1)),
            14 => format!("g += (unsigned){integer}; "),
            15 => format!("if (k) u += 1000 / k; a[1] = {value}; "),
            16 => format!("*p++ = {value}; if (p > a + 900) p = a; "),
            17 => format!("a[n++ & 511] = {value}; t = {a}; "),
            18 => format!(
                "for (int j = 0; j < {}; j++) u = u * 3 + (long)c[j + {}]; ",
                pick(rng, &["k", "3", "20"]),
                self.position
            ),
            19 => format!("for (unsigned j = k; j--;) a[j * 7 + 2] = {value}; "),
            20 if is_real(self.source) => format!("f += {b}; "),
            _ => "u = u * 5 + s; s = n++; ".into(),
        }
    }
}
