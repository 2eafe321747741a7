#include "../libc.h"

#include <unistd.h>

PUBLIC ssize_t read(int descriptor, void *buffer, size_t size) {
    return __checked(__sys_read(descriptor, buffer, size));
}

PUBLIC ssize_t write(int descriptor, const void *buffer, size_t size) {
    return __checked(__sys_write(descriptor, buffer, size));
}
