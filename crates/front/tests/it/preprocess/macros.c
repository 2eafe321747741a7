/* Rescanning. */
#define self self + 1
#define ping pong
#define pong ping
#define twice(x) x x
#define id(x) x
#define call id
#define half(a) a * other
#define other(a) half(a)
#define open id(open_inner
#define nothing
#define defer(m) m nothing
self; ping; pong; twice(self); call(3); id(id)(4); id(id(id(5))); half(2)(9); open); defer(id)(6); id(defer(id)(7));
id nothing (8); id
(9); id;
#define loop id(loop
loop);
#define int long
int x;
#undef int

/* Stringizing. */
#define str(...) #__VA_ARGS__
#define xstr(...) str(__VA_ARGS__)
#define spaced(a, b) [ a b]
str(); str(  a   +b /* c */ d
e ); str("q\"\n" '\'' '"' \n); xstr(self); xstr(a nothing b); xstr((nothing)); xstr(spaced(,1)); xstr(-id( 1 )-);
str(a,b , c); xstr(__LINE__); str(<: %> %:%:);

/* Pasting. */
#define cat(a, b) a##b
#define xcat(a, b) cat(a, b)
#define cat3(a, b, c) a ## b ## c
#define hashes # ## #
cat(a, b); cat(,); cat(x,); cat(,y); cat(1, e5); cat(<<, =); cat(L, "w"); cat(pi, ng); cat(a b, c d); cat(self, self);
cat3(,,); cat3(1,,3); cat3(,2,); cat3(,,3); xcat(xcat(1, 2), 3); xstr(hashes); cat(i, d)(0);
#define prefixed(x) L ## #x
prefixed(wide);
-id(-)1; id(+)+; id(/)*id(.).id(.); id(1)id(e)+; id(a)id(b);

/* Variable arguments. */
#define gnu(f, ...) p(f, ##__VA_ARGS__)
#define only(...) p(0, ## __VA_ARGS__)
#define named(first, rest...) p(rest, first)
#define opt(f, ...) p(f __VA_OPT__(, (__VA_ARGS__)))
#define opt_paste(a, ...) a ## __VA_OPT__(b c) ## d #__VA_OPT__(a  a)
gnu(1); gnu(1,); gnu(1, 2, self); only(); only(1); named(1); named(1, 2, (3, 4));
opt(1); opt(1,); opt(1, nothing); opt(1, 2, 3); opt_paste(x); opt_paste(x, 1);
#define count(...) pick(__VA_ARGS__, 3, 2, 1, 0)
#define pick(a, b, c, n, ...) n
#define none() 0
count(a); count(a, (b, c)); count(a, b, c); none(); none( );

/* Built-in macros. */
#define here __LINE__
#define line_of(x) __LINE__ x
here __FILE__ __COUNTER__ twice(__COUNTER__) __COUNTER__ __INCLUDE_LEVEL__ __STDC_VERSION__ __SIZE_TYPE__ __INT64_C(1);
line_of(
    __LINE__
);
#define saved 1
#pragma push_macro("saved")
#undef saved
saved
_Pragma("pop_macro(\"saved\")") saved
#define PRAGMA(x) _Pragma(#x)
id(before PRAGMA(unknown "a\\b") after)

/* Splices, comments and odd tokens. */
#def\
ine spl\
it 1 \
+ 2 // comment \
still comment
split "a\
b" __LINE__ 1.e+3x 0x1p-2 ..5 a/**/b $d u8"s" U'c' '\\' /*/ */ জমা 合計
/* a
*/ # /* b
*/ define late 3
late
#
%:define digraph 4
digraph

/* Conditionals. */
#if 0
don't "stop /*
#bogus
#if 1/0
#else
#endif
#elif defined self && defined(ping) && !defined unknown && unknown == 0
first
#elif 1/0
#else
no
#endif
#define is_defined defined(self)
#if is_defined && (0 && 1/0 || 1 ? 2 : 1/0) && -1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && '\377' < 0 && 'ab' == 0x6162
second
#endif
#if -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1u == -4 && 1 << 63 < 0 && 0xffffffffffffffff > 0 && ~0u == 18446744073709551615u
third
#endif
#if __has_attribute(packed) && !__has_attribute(nonsense) && __has_builtin(__builtin_expect) && defined __has_include
fourth
#endif
#ifndef self
#elifdef ping
fifth
#endif
id(
#ifdef self
inside
#endif
)
#line 500
__LINE__
#line 7 "other.c"
__LINE__ __FILE__
