/* PyTorch counts the GPUs once, and remembers the answer. If an import or PyTorch itself asked
 * first, the user's own question makes no call of CUDA. */
#ifndef GWI_WATCH_LIBRARIES_REMEMBERED_H
#define GWI_WATCH_LIBRARIES_REMEMBERED_H

/* For a call that has found no GPU. If that is PyTorch's count, Python's later questions are heard
 * from now on. So nothing of PyTorch's is touched where there is a GPU. */
void gwi_hear_later_questions(void);

#endif
