#include "base/near.h"

#include "base/ascii.h"
#include "base/numbers.h"

#include <string.h>

enum {
    MAX_NAME = 127
};

size_t gwi_edit_distance(const char *left, const char *right) {
    size_t rows = strlen(left);
    size_t columns = strlen(right);
    if (rows > MAX_NAME || columns > MAX_NAME)
        return SIZE_MAX;

    size_t table[3][MAX_NAME + 1];
    for (size_t j = 0; j <= columns; j++)
        table[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3];
        const size_t *two_above = table[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            char a = gwi_lower(left[i - 1]);
            char b = gwi_lower(right[j - 1]);
            row[j] = gwi_min(gwi_min(above[j], row[j - 1]) + 1, above[j - 1] + (a != b));
            if (i > 1 && j > 1 && a == gwi_lower(right[j - 2]) && b == gwi_lower(left[i - 2]))
                row[j] = gwi_min(row[j], two_above[j - 2] + 1);
        }
    }
    return table[rows % 3][columns];
}

size_t gwi_near_limit(size_t length) {
    return gwi_min((length + 1) / 4, 4);
}
