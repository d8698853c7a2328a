#pragma once

#include <memory>
#include <utility>

namespace ferry::detail {

template <class Signature>
class function_ref;

/// Borrows a callable for the length of a call. Unlike `std::function`, it never allocates.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  template <class Function>
  function_ref(const Function& function)
      : object_(std::addressof(function)), call_([](const void* object, Args... args) -> Result {
          return (*static_cast<const Function*>(object))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

 private:
  const void* object_;
  Result (*call_)(const void*, Args...);
};

}  // namespace ferry::detail
