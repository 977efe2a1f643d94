#ifndef GWI_BASE_SETTING_H
#define GWI_BASE_SETTING_H

/* What an environment file can leave around a value. */
#define GWI_AROUND_A_SETTING " \t\r\n\"'"

/* A short value in lower case, without those. NULL gives an empty text, and a long text "?". */
typedef struct gwi_setting {
    char text[64];
} gwi_setting;
gwi_setting gwi_trimmed(const char *value);

#endif
