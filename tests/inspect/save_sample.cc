// save_sample FILE: saves the sample in the current format.

#include <ferry/file.h>

#include <iostream>

#include "tests/inspect/sample.h"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: save_sample FILE\n";
    return 2;
  }
  ferry::save(sample::pack(sample::Specimen()), argv[1]);
}
