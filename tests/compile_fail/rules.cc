// Rules and calls that cannot work.

#include <ferry/ferry.h>

#include <memory>
#include <vector>

struct Sent {
  int size;
  std::unique_ptr<int[]> values;
  void* target;
};

#if CASE == 1
// expect: needs (name, ferry::array(count))
FERRY_DESCRIBE(Sent, size, values, (target, ferry::skip));
#elif CASE == 2
// expect: say what a void* points at
FERRY_DESCRIBE(Sent, size, (values, ferry::skip), (target, ferry::one));
#elif CASE == 3
// expect: a rule cannot read a skipped member
FERRY_DESCRIBE(Sent, ((size, target), ferry::skip), (values, ferry::array(self.size)));
#elif CASE == 4
// expect: pass ferry::options{.context = ...}
FERRY_DESCRIBE(Sent, size, (values, ferry::array(context.size)), (target, ferry::skip));
#elif CASE == 5
// expect: no described object holds this one
FERRY_DESCRIBE(Sent, size, (values, ferry::array(parent.size)), (target, ferry::skip));
#elif CASE == 6
// expect: this rule is for pointers
FERRY_DESCRIBE(Sent, (size, ferry::array(1)), ((values, target), ferry::skip));
#elif CASE == 10
// expect: ferry::compact is for a vector
FERRY_DESCRIBE(Sent, (size, ferry::compact), ((values, target), ferry::skip));
#else
FERRY_DESCRIBE(Sent, size, (values, ferry::array(self.size)), (target, ferry::skip));
#endif

void send(const Sent& sent) {
  const auto arena = ferry::pack(sent);
#if CASE == 7
  // expect: pass the object, not a pointer to it
  ferry::pack(&sent);
#elif CASE == 8
  // expect: open borrows its bytes
  ferry::open<Sent>(std::vector<std::byte>(64));
#elif CASE == 9
  // expect: deleted
  const auto copy = arena.root()->values;
#endif
}
