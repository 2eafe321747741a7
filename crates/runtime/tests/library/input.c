// Reads its own source from standard input, after trying sscanf.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

int main(void) {
    static const char *const inputs[] = {"", " ", "12 34", "-7,0x1f", "+", "017 abc", "3.5e2x", "abc]def", "a-c 5%", "inf 1",
                                         ".5 .", "1e", "99999999999 2", "\n x\n"};
    static const char *const formats[] = {"%d%d%n", "%i,%i", "%2d%3s", "%*d %x", "%lf%c", "%f %f", "%s %s%n", "%[a-c]%c",
                                          "%[^]]]%2c", " %c%c", "%*s %hhd %%%n", "%o%[] a-]", "%lu %hd", "x%n", "%*s%d"};
    for (size_t i = 0; i < COUNT(inputs); i++) {
        for (size_t f = 0; f < COUNT(formats); f++) {
            unsigned long out[3][2] = {{0}};
            int assigned = sscanf(inputs[i], formats[f], out[0], out[1], out[2]);
            printf("'%s' '%s': %d %lx %lx %lx\n", inputs[i], formats[f], assigned, out[0][0], out[1][0], out[2][0]);
        }
    }

    char word[64], *line = NULL;
    size_t capacity = 0;
    ungetc('>', stdin);
    for (int turn = 0; !feof(stdin); turn++) {
        switch (turn % 5) {
        case 0: if (scanf("%63s", word) == 1) puts(word); break;
        case 1: if (fgets(word, 20, stdin)) fputs(word, stdout); break;
        case 2: if (getline(&line, &capacity, stdin) > 0) fputs(line, stdout); break;
        case 3: fwrite(word, 3, fread(word, 3, 7, stdin), stdout); break;
        default: printf("%d", ungetc(getchar(), stdin));
        }
    }
    printf("%d %d %d\n", getchar(), scanf("%s", word), ferror(stdin));
    free(line);
}
