//! Random structs with random initializers have the size, alignment and bytes that gcc gives them.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use crate::support::analyze;
use fastrand::Rng;
use optbook_front::typed::Definition;
use std::process::Command;

const INTEGERS: [(&str, u32); 6] =
    [("char", 8), ("unsigned short", 16), ("int", 32), ("unsigned", 32), ("long", 64), ("_Bool", 1)];

enum Shape {
    Scalar,
    Array(usize, Box<Shape>),
    Record(Vec<(String, Shape)>),
}

struct Generator {
    rng: Rng,
    names: u32,
}

impl Generator {
    fn sometimes(&mut self, text: &'static str) -> &'static str {
        if self.rng.u8(..6) == 0 { text } else { "" }
    }

    /// A record's definition, and the members that a designator can name.
    fn record(&mut self, depth: u32) -> (String, Vec<(String, Shape)>) {
        let mut text = format!(
            "{} {} {{",
            if self.rng.u8(..5) == 0 { "union" } else { "struct" },
            self.sometimes("__attribute__((packed))")
        );
        let mut members = Vec::new();
        for index in 0..self.rng.usize(1..6) {
            self.names += 1;
            let name = format!("m{}", self.names);
            let (integer, bits) = INTEGERS[self.rng.usize(..INTEGERS.len())];
            let attributes =
                ["__attribute__((aligned(4)))", "__attribute__((packed))"].map(|it| self.sometimes(it)).join(" ");
            let (declaration, shape) = match self.rng.u8(..10) {
                0 if index > 0 => {
                    text += &format!("{integer} : {};", self.rng.u32(0..=bits) * self.rng.u32(0..2));
                    continue;
                }
                1 if depth > 0 => {
                    let (inner, inner_members) = self.record(depth - 1);
                    text += &(inner + ";");
                    members.extend(inner_members);
                    continue;
                }
                2 | 3 if depth > 0 => {
                    let (inner, inner_members) = self.record(depth - 1);
                    (format!("{inner} {name}[2]"), Shape::Array(2, Shape::Record(inner_members).into()))
                }
                4..=6 => (format!("{integer} {name} : {}", self.rng.u32(1..=bits)), Shape::Scalar),
                7 => (format!("{integer} {name}[3]"), Shape::Array(3, Shape::Scalar.into())),
                _ => (format!("{} {name}", ["float", "double", integer][self.rng.usize(..3)]), Shape::Scalar),
            };
            text += &format!("{declaration} {attributes};");
            members.push((name, shape));
        }
        (text + "}", members)
    }

    /// A list in braces. Plain numbers run on from wherever the last item ended.
    fn list(&mut self, shape: &Shape) -> String {
        let items: Vec<_> = (0..self.rng.usize(1..6)).map(|_| self.item(shape, String::new())).collect();
        format!("{{{}}}", items.join(", "))
    }

    fn item(&mut self, shape: &Shape, designators: String) -> String {
        let goes_deeper = self.rng.u8(..3) > 0;
        match shape {
            Shape::Array(length, element) if goes_deeper => {
                let index = self.rng.usize(..*length);
                self.item(element, format!("{designators}[{index}]"))
            }
            Shape::Record(members) if goes_deeper => {
                let (name, member) = &members[self.rng.usize(..members.len())];
                self.item(member, format!("{designators}.{name}"))
            }
            _ if designators.is_empty() => self.rng.i32(..).to_string(),
            Shape::Array(..) | Shape::Record(_) if self.rng.bool() => format!("{designators} = {}", self.list(shape)),
            _ => format!("{designators} = {}", self.rng.i32(..)),
        }
    }

    fn object(&mut self, name: &str) -> String {
        let packing = ["1", "2", "4", "8"].get(self.rng.usize(..16)).unwrap_or(&"");
        let (record, members) = self.record(2);
        format!("#pragma pack({packing})\n{record} {name} = {};\n", self.list(&Shape::Record(members)))
    }
}

#[test]
fn objects_match_those_of_gcc() {
    let mut generator = Generator { rng: Rng::with_seed(1), names: 0 };
    let objects: Vec<_> = (0..1500).map(|index| generator.object(&format!("object{index}"))).collect();
    let shown: String = (0..objects.len())
        .map(|n| format!("show(&object{n}, sizeof object{n}, _Alignof(typeof(object{n})));"))
        .collect();
    let show = r#"int printf(const char *, ...);
        void show(void *object, int size, int align) {
            printf("%d:", align);
            for (int i = 0; i < size; i++) printf("%02x", ((unsigned char *)object)[i]);
            printf("\n");
        }"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.c"), format!("{}{show} int main(void) {{ {shown} }}", objects.concat()))
        .unwrap();
    let built = Command::new("gcc").args(["-w", "-Wno-packed-bitfield-compat", "a.c"]).current_dir(&folder).status();
    assert!(built.expect("the tests need gcc").success());
    let expected = String::from_utf8(Command::new(folder.path().join("a.out")).output().unwrap().stdout).unwrap();
    assert_eq!(expected.lines().count(), objects.len());

    let mut differing: Vec<_> =
        objects.iter().zip(expected.lines()).map(|(text, gcc)| (text, gcc, shown_by_us(text))).collect();
    differing.retain(|(_, gcc, ours)| gcc != ours);
    let shortest = differing.iter().min_by_key(|(text, ..)| text.len());
    assert_eq!(shortest, None, "{} differ", differing.len());
}

fn shown_by_us(text: &str) -> String {
    let unit = analyze(text).unit.expect(text);
    let object = unit.globals.values().next().unwrap();
    let Some(Definition::Data(data)) = &object.definition else { panic!("no data in {text}") };
    let bytes = data.bytes.iter().chain(std::iter::repeat(&0)).take(data.size as usize);
    format!("{}:{}", unit.types.align(object.ty), bytes.map(|byte| format!("{byte:02x}")).collect::<String>())
}
