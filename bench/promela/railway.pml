/* Twin of ../railway.vsm: the same states, one d_step for each step.
   N is 8, 16, 24, 32, 40 or 48, and K <= 24. */
#ifndef N
#define N 16
#endif
#ifndef K
#define K 3
#endif
#if N % 8 != 0 || N > 48 || K > 24
#error "N must be a multiple of 8 up to 48, and K at most 24"
#endif

/* A bit for each block, 24 to a word. A reserved block with no train in its pool is occupied. */
int occupied0 = (1 << K) - 1, occupied1;
int arriving0, arriving1;

#define BIT(i) (1 << ((i) % 24))

/* Block i of word w, whose next block is j of word v. */
#define BLOCK(w, i, v, j) \
  :: d_step { arriving##w & BIT(i) -> \
       arriving##w = arriving##w ^ BIT(i); occupied##w = occupied##w | BIT(i) } \
  :: d_step { (occupied##w & BIT(i)) && !((occupied##v | arriving##v) & BIT(j)) -> \
       occupied##w = occupied##w ^ BIT(i); arriving##v = arriving##v | BIT(j) }

/* Blocks i to i + 7 of word w. The block after them is j of word v. */
#define EIGHT(w, i, v, j) \
  BLOCK(w, i, w, i + 1) BLOCK(w, i + 1, w, i + 2) BLOCK(w, i + 2, w, i + 3) BLOCK(w, i + 3, w, i + 4) \
  BLOCK(w, i + 4, w, i + 5) BLOCK(w, i + 5, w, i + 6) BLOCK(w, i + 6, w, i + 7) BLOCK(w, i + 7, v, j)

active proctype system() {
  do
#if N > 8
  EIGHT(0, 0, 0, 8)
#endif
#if N > 16
  EIGHT(0, 8, 0, 16)
#endif
#if N > 24
  EIGHT(0, 16, 1, 24)
#endif
#if N > 32
  EIGHT(1, 24, 1, 32)
#endif
#if N > 40
  EIGHT(1, 32, 1, 40)
#endif
#if N > 24
  EIGHT(1, N - 8, 0, 0)
#else
  EIGHT(0, N - 8, 0, 0)
#endif
  od
}
