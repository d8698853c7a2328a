// A host address never reaches the GPU by accident.

#include <ferry/ferry.h>

#include <memory>
#include <vector>

struct Sent;

#if CASE == 0
struct Sent {
  int* values;
};
FERRY_DESCRIBE(Sent, (values, ferry::one));
#elif CASE == 1
// expect: the raw pointer Sent::values needs a rule; write (values, ferry::array(count))
struct Sent {
  int* values;
};
FERRY_DESCRIBE(Sent, values);
#elif CASE == 2
// expect: the raw pointer Sent::kids needs a rule
struct Sent {
  Sent* kids[2];
};
FERRY_DESCRIBE(Sent, kids);
#elif CASE == 3
// expect: a raw pointer needs a rule
struct Sent {
  int** rows;
};
FERRY_DESCRIBE(Sent, (rows, ferry::array(2)));
#elif CASE == 4
// expect: the description of Sent leaves out a member
struct Sent {
  int size;
  int* forgotten;
};
FERRY_DESCRIBE(Sent, size);
#elif CASE == 5
// expect: describe it with FERRY_DESCRIBE
struct Sent {
  struct {
    int* hidden[2];
  } inner;
};
#elif CASE == 6
// expect: describe it with FERRY_DESCRIBE
struct Sent {
  const int& hidden;
};
#elif CASE == 7
// expect: FERRY_PLAIN(T) if it holds no host pointer
union Word {
  long number;
  int* hidden;
};
struct Sent {
  Word word;
};
FERRY_DESCRIBE(Sent, word);
#elif CASE == 8
// expect: list them all with FERRY_DERIVED
struct Shape {
  virtual ~Shape() = default;
};
struct Sent {
  std::unique_ptr<Shape> shape;
};
FERRY_DESCRIBE(Shape);
FERRY_DESCRIBE(Sent, shape);
#elif CASE == 9
// expect: cannot describe 'value': make a reference a pointer
struct Sent {
  int& value;
};
FERRY_DESCRIBE(Sent, value);
#elif CASE == 10
// expect: put bit-fields in a FERRY_PLAIN struct
struct Sent {
  unsigned bits : 3;
};
FERRY_DESCRIBE(Sent, bits);
#elif CASE == 11
// expect: give the function pointer ferry::skip
struct Sent {
  void (*callback)();
};
FERRY_DESCRIBE(Sent, callback);
#elif CASE == 12
// expect: give a private member FERRY_FRIEND
struct Sent {
 private:
  int value_;
};
FERRY_DESCRIBE(Sent, value_);
#elif CASE == 13
// expect: describe it with FERRY_DESCRIBE
struct Undescribed {
  int* hidden;
};
struct Sent {
  Undescribed* target;
};
FERRY_DESCRIBE(Sent, (target, ferry::one));
#elif CASE == 14
// expect: the description of Sent leaves out a member
struct Handle {
  explicit Handle(int);
};
struct Sent {
  Handle handle;
  int size;
  int* forgotten;
};
FERRY_DESCRIBE(Sent, (handle, ferry::skip), size);
#elif CASE == 15
// expect: the description of Sent leaves out a member
struct Handle {
  explicit Handle(int);
};
struct Sent {
  int size;
  Handle forgotten{1};
};
FERRY_DESCRIBE(Sent, size);
#elif CASE == 16
// expect: the description of Sent leaves out a member
struct Handle {
  explicit Handle(int);
};
struct Sent {
  float place[3];
  int* forgotten;
  Handle first;
  Handle second;
};
FERRY_DESCRIBE(Sent, place);
#elif CASE == 17
// expect: the description of Sent leaves out a member
struct Sent {
  union {
    int whole;
    float real;
  };
  int* forgotten;
};
FERRY_DESCRIBE(Sent, whole, real);
#elif CASE == 18
// expect: the description of Sent leaves out a member
struct Place {
  float x, y;
};
struct Sent : Place {
  int* forgotten;
};
FERRY_DESCRIBE(Sent, x, y);
#elif CASE == 19
// expect: the description of Sent leaves out a member
struct Place {
  float x, forgotten;
};
struct Sent : Place {
  int size;
};
FERRY_DESCRIBE(Sent, x, size);
#elif CASE == 20
// expect: the description of Sent leaves out a member
struct Sent {
  int size;
  int& forgotten;
};
FERRY_DESCRIBE(Sent, size);
#endif

void send(const Sent& sent) { ferry::pack(sent); }
