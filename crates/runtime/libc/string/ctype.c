#include "../libc.h"

#include <ctype.h>

static inline bool between(int c, int first, int last) { return (unsigned)c - first <= (unsigned)last - first; }

PUBLIC int isalnum(int c) { return is_letter(c) || is_digit(c); }
PUBLIC int isalpha(int c) { return is_letter(c); }
PUBLIC int isascii(int c) { return between(c, 0, 127); }
PUBLIC int isblank(int c) { return c == ' ' || c == '\t'; }
PUBLIC int iscntrl(int c) { return between(c, 0, 31) || c == 127; }
PUBLIC int isdigit(int c) { return is_digit(c); }
PUBLIC int isgraph(int c) { return between(c, '!', '~'); }
PUBLIC int islower(int c) { return between(c, 'a', 'z'); }
PUBLIC int isprint(int c) { return between(c, ' ', '~'); }
PUBLIC int ispunct(int c) { return between(c, '!', '~') && !is_letter(c) && !is_digit(c); }
PUBLIC int isspace(int c) { return is_space(c); }
PUBLIC int isupper(int c) { return between(c, 'A', 'Z'); }
PUBLIC int isxdigit(int c) { return digit_value(c) < 16; }
PUBLIC int toascii(int c) { return c & 127; }
PUBLIC int tolower(int c) { return to_lower(c); }
PUBLIC int toupper(int c) { return between(c, 'a', 'z') ? c - 32 : c; }
