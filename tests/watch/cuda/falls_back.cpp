/* Like a framework, it tries cuBLAS in two ways, and goes on whatever comes of that. */
extern "C" int cublasSscal_v2(void *, int, const float *, float *, int);

extern "C" bool scale() {
    static float number;
    return cublasSscal_v2(&number, 1, &number, &number, 2) == 0 ||
           cublasSscal_v2(&number, 1, &number, &number, 1) == 0;
}
