use crate::*;

fn errors(files: &[File]) -> Vec<String> {
    optbook_link::link(&inputs(files), &Options::default())
        .unwrap_err()
        .into_iter()
        .map(|error| error.message)
        .collect()
}

#[test]
fn errors_name_the_symbol_and_the_files() {
    let files =
        compile("gcc", &[START, "int f(void); int main(void) { return f() + f(); }", "int f(); int g() { f(); }"]);
    assert_eq!(errors(&files), ["undefined reference to `f`, used in 1.o, 2.o"]);
    assert_eq!(errors(&files[1..2]).last().unwrap(), "the entry point `_start` is not defined as a global symbol");
    assert!(link(&files, &Options { allow_undefined: true, ..Options::default() }).map.find("g").is_some());
    assert_eq!(errors(&compile("gcc", &["int x = 1;", "int x = 2;"])), ["`x` is defined twice: in 0.o and in 1.o"]);
}

#[test]
fn what_cannot_be_linked_is_refused_by_name() {
    assert_eq!(errors(&[("a.o".into(), b"int x;".into())]), ["a.o is not an ELF object file or an archive"]);
    assert!(errors(&compile("gcc", &["_Thread_local int x;"]))[0].contains("thread-local storage"));
    assert!(errors(&compile("gcc -flto", &["int x;"]))[0].contains("without -flto"));
}

#[test]
fn damaged_files_never_panic() {
    let source = "int common; static char *s = \"x\"; extern int _start; int main(void) { return s[common] + _start; }";
    let files = compile("gcc -g -fpic -fcommon", &[START, source]);
    let archive = optbook_link::archive(&inputs(&files[1..])).unwrap();
    for intact in [&files[1].1, &archive] {
        let link = |bytes: &[u8]| {
            optbook_link::link(&[Input::new("0.o", &files[0].1), Input::new("bad", bytes)], &collecting())
        };
        assert!(link(intact).is_ok());
        for at in 0..intact.len() {
            assert!(link(&intact[..at]).is_err());
            for value in [0, 9, 0xff] {
                let mut bytes = intact.clone();
                bytes[at] = value;
                assert!(link(&bytes).err().is_none_or(|errors| !errors.is_empty()));
            }
        }
    }
}
