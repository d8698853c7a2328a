#pragma once

#include <filesystem>
#include <istream>
#include <string>
#include <vector>

#include "examples/graphs/graph.h"

// Both readers accept fields separated by spaces, tabs, commas or semicolons, quoted or not, any
// line ending, blank lines, and comments that start with # or %. For anything else they throw a
// ferry::error that reads "name:line: cause; remedy".
namespace examples {

/// Reads many undirected graphs. The first line is their number. Each is a line `nodes label`, then
/// a line `tag degree neighbour...` for each node. Real-valued features after those are ignored.
std::vector<Graph> read_graph_batch(std::istream& text, const std::string& name);
std::vector<Graph> read_graph_batch(const std::filesystem::path& file);

/// Reads lines of `source target` or `source target weight`, where a node is any whole number
/// from 0 up, and the default weight is 1. A header row may come first. If it names the source and
/// target columns, they may be in any order and among others.
EdgeList read_edge_list(std::istream& text, const std::string& name);
EdgeList read_edge_list(const std::filesystem::path& file);

}  // namespace examples
