#include "app/cli/command.h"

int main(int argc, char** argv) { return overlab::cli::run_program(argc, argv); }
