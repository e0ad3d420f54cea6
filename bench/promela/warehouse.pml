/* Twin of ../warehouse.vsm: the same states, one d_step for each step. N <= 14. */
#ifndef N
#define N 5
#endif
#if N > 14
#error "N must be at most 14"
#endif

/* An article is held as its thousands, in four bits, seven bays to a word. Each is XORed with the
   article that its bay starts with, so that the initial rack is all zero. */
int rack[(N + 6) / 7];
unsigned load : 4, bay : 4;
unsigned taken : 4; /* 0 between steps */

#define SHIFT (4 * (bay % 7))
#define HERE  (((rack[bay / 7] >> SHIFT) & 15) ^ (bay + 1))

inline exchange() {
  taken = HERE;
  assert(taken != load); /* unique */
  rack[bay / 7] = rack[bay / 7] ^ ((taken ^ load) << SHIFT);
  load = taken;
  taken = 0
}

active proctype system() {
  do
  :: d_step { bay > 0 -> bay-- }
  :: d_step { bay < N - 1 -> bay++ }
  :: d_step { exchange() }
  od
}
