//! Writes a module as text that LLVM's tools accept.

mod constant;
mod data;
mod instruction;

use crate::names::{Names, escaped, identifier};
use crate::spelling::Spelled;
use crate::{AliasClass, Block, Extension, Function, Heat, Inlining, Linkage, Module, Param, Passing, Value};
use optbook_base::OrderedSet;

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Also print what C's aliasing rules say of each load and store, as `!tbaa`.
    pub tbaa: bool,
}

pub fn print(module: &Module) -> String {
    print_with(module, PrintOptions::default())
}

pub fn print_with(module: &Module, options: PrintOptions) -> String {
    let mut intrinsics = OrderedSet::default();
    let mut paragraphs = vec![data::globals(module)];
    let mut declarations = String::new();
    for function in module.functions.values() {
        let printer = Printer::run(function, options);
        intrinsics.extend(printer.intrinsics);
        if function.has_body() {
            paragraphs.push(printer.text);
        } else {
            declarations += &printer.text;
        }
    }
    declarations.extend(intrinsics);
    paragraphs.push(declarations);
    if options.tbaa {
        paragraphs.push(alias_classes());
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n")
}

/// One definition or declaration, without those of what it uses.
pub fn print_function(function: &Function) -> String {
    Printer::run(function, PrintOptions::default()).text
}

struct Printer<'a> {
    function: &'a Function,
    options: PrintOptions,
    names: Names,
    text: String,
    /// A `declare` line for each intrinsic that was called.
    intrinsics: OrderedSet<String>,
}

impl Printer<'_> {
    fn run(function: &Function, options: PrintOptions) -> Printer<'_> {
        let names = Names::new(function);
        let mut printer = Printer { function, options, names, text: String::new(), intrinsics: OrderedSet::default() };
        printer.heading();
        if function.has_body() {
            printer.text += " {";
            function.blocks().for_each(|block| printer.block(block));
            printer.text += "}";
        }
        printer.text += "\n";
        printer
    }

    fn heading(&mut self) {
        let Function { name, signature, attributes, .. } = self.function;
        let keyword = match (self.function.has_body(), self.function.linkage) {
            (true, linkage) => format!("define {}", linkage_prefix(linkage)),
            (false, Linkage::Weak) => "declare extern_weak ".into(),
            (false, _) => "declare ".into(),
        };
        let parameter = |(param, index): (&Param, u32)| match self.function.has_body() {
            true => format!("{} {}", parameter_type(param), self.value(Value::Param(index))),
            false => parameter_type(param),
        };
        let params = signature.params.iter().zip(0..).map(parameter).chain(signature.variadic.map(|_| "...".into()));
        self.text = format!("{keyword}{} @{}({})", signature.returns, identifier(name), commas(params));
        let words = [
            (attributes.inlining == Inlining::Hinted, " inlinehint"),
            (attributes.inlining == Inlining::Always, " alwaysinline"),
            (attributes.inlining == Inlining::Never, " noinline"),
            (attributes.noreturn, " noreturn"),
            (attributes.cold, " cold"),
            (attributes.reads_nothing, " willreturn memory(none)"),
            (attributes.writes_nothing && !attributes.reads_nothing, " willreturn memory(read)"),
        ];
        self.text.extend(words.iter().filter(|word| word.0).map(|word| word.1));
        self.text.extend(attributes.section.map(|section| format!(" section \"{}\"", escaped(section.as_bytes()))));
        self.text.extend(attributes.align.map(|align| format!(" align {align}")));
    }

    fn block(&mut self, block: Block) {
        self.text += &format!("\n{}:\n", identifier(self.names.block(block)));
        for inst in self.function.insts(block) {
            let mut line = self.instruction(inst);
            match self.function.heat(block) {
                _ if self.function.next(inst).is_some() => {}
                Heat::Unknown => {}
                Heat::Unlikely => line += ", !unlikely !{}",
                Heat::Counted(runs) => line += &format!(", !runs !{{i64 {runs}}}"),
            }
            self.text += &format!("  {line}\n");
        }
    }

    fn value(&self, value: Value) -> String {
        if value.is_constant() { constant::text(value) } else { format!("%{}", identifier(self.names.local(value))) }
    }

    fn typed(&self, value: Value) -> String {
        format!("{} {}", self.function.type_of(value), self.value(value))
    }

    fn label(&self, block: Block) -> String {
        format!("%{}", identifier(self.names.block(block)))
    }
}

fn linkage_prefix(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::External => "",
        Linkage::Internal => "internal ",
        Linkage::Weak => "weak ",
        Linkage::Inline => "linkonce_odr ",
    }
}

fn parameter_type(param: &Param) -> String {
    let passing = match param.passing {
        Passing::Direct => String::new(),
        Passing::Extended(Extension::Sign) => " signext".into(),
        Passing::Extended(Extension::Zero) => " zeroext".into(),
        Passing::ByValue { size, align } => format!(" byval([{size} x i8]) align {align}"),
        Passing::StructReturn => " sret(i8)".into(),
    };
    format!("{}{}{passing}", param.ty, if param.noalias { " noalias" } else { "" })
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// The number of the metadata node that tags an access of `class`. The node before it describes the type.
fn alias_tag(class: AliasClass) -> usize {
    2 * class as usize + 2
}

fn alias_classes() -> String {
    let mut text = String::from("!0 = !{!\"Simple C/C++ TBAA\"}\n");
    for &(class, name) in AliasClass::TABLE {
        let (tag, parent) = (alias_tag(class), u8::from(class != AliasClass::Any));
        text +=
            &format!("!{ty} = !{{!\"{name}\", !{parent}, i64 0}}\n!{tag} = !{{!{ty}, !{ty}, i64 0}}\n", ty = tag - 1);
    }
    text
}
