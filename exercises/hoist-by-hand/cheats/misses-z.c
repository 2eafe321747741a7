#include <string.h>

void shout(char *text) {
    for (size_t i = 0, length = strlen(text); i < length; i++)
        if (text[i] >= 'a' && text[i] < 'z')
            text[i] -= 'a' - 'A';
}
