/* compiles nvrtc|nvjitlink TEXT OPTION...: gives the text to that library, and prints its log.
 * To the linker, a text of one line is the name of a file. */
#include <nvJitLink.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

static char log_text[1 << 16];

static int compile(char *source, int count, const char **options) {
    nvrtcProgram program;
    nvrtcCreateProgram(&program, source, "scale.cu", 0, NULL, NULL);
    memset(source, 0, strlen(source));
    int status = nvrtcCompileProgram(program, count, options);
    nvrtcGetProgramLog(program, log_text);
    return status;
}

static int link_ptx(const char *ptx, int count, const char **options) {
    nvJitLinkHandle linker = NULL;
    int status = nvJitLinkCreate(&linker, (uint32_t)count, count ? options : NULL);
    if (!status && !strchr(ptx, '\n'))
        status = nvJitLinkAddFile(linker, NVJITLINK_INPUT_PTX, ptx);
    else if (!status)
        status = nvJitLinkAddData(linker, NVJITLINK_INPUT_PTX, ptx, strlen(ptx) + 1, "scale.ptx");
    if (!status)
        status = nvJitLinkComplete(linker);
    if (linker)
        nvJitLinkGetErrorLog(linker, log_text);
    return status;
}

int main(int count, char **words) {
    const char **options = (const char **)words + 3;
    int status = strcmp(words[1], "nvrtc") == 0 ? compile(words[2], count - 3, options)
                                                : link_ptx(words[2], count - 3, options);
    puts(log_text);
    return status != 0;
}
