#include "examples/graphs/read.h"

#include <ferry/format/error.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>
#include <utility>

namespace examples {
namespace {

using namespace std::string_literals;

EdgeList edges_of(const std::string& text) {
  std::istringstream stream(text);
  return read_edge_list(stream, "in");
}

std::vector<Graph> graphs_of(const std::string& text) {
  std::istringstream stream(text);
  return read_graph_batch(stream, "in");
}

/// Expects each text to raise an error whose message starts as given.
void expect_errors(auto read, std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [text, start] : cases) {
    try {
      read(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const ferry::error& error) {
      EXPECT_EQ(std::string(error.what()).substr(0, start.size()), start) << error.what();
    }
  }
}

TEST(EdgeList, ReadsTheFormsThatPeopleSave) {
  const EdgeList expected{{3, 7, 5000000000}, {{1, 0, 1}, {0, 2, 1}}};
  for (const char* text : {
           "7 3\n3 5000000000\n",
           "7\t3\r\n3\t5000000000",
           "7,3\r3, 5000000000\r",
           "7;3;\n;;\n3;5000000000;\n",
           "  7   3 \n\n \t\n3 \t 5000000000\n\n",
           "# nodes, edges\n% more\n7 3 # first\n3 5000000000\n",
           "\xEF\xBB\xBF\"7\",\"3\"\n\"3\",\"5000000000\"\n",
           "node 1\tnode 2\n7\t3\n3\t5000000000\n",
           "Target,Source,Type\n3,7,Directed\n5000000000,3,\n",
           ",source,target\n0,7,3\n1,3,5000000000\n",
           ",u,v\n0,7,3\n1,3,5000000000\n",
           "7 3,\n3 5000000000,\n",
           "7.0 3.000e+00\n3 5000000000\n",
           "7 3 1.0\n3 5000000000 +1e0\n",
       }) {
    EXPECT_EQ(edges_of(text), expected) << text;
  }
}

TEST(EdgeList, KeepsWeightsLoopsAndRepeats) {
  const EdgeList expected{{0, 1}, {{0, 1, 0.5}, {0, 1, -2}, {1, 1, 3}}};
  EXPECT_EQ(edges_of("0 1 0.5\n0 1 -2\n1 1 3\n"), expected);
  EXPECT_EQ(edges_of("weight,from,to\n0.5,0,1\n-2,0,1\n3,1,1\n"), expected);
}

TEST(EdgeList, NamesTheLineAndTheCause) {
  expect_errors(edges_of, {
                              {"", "in:1: the file has no edges"},
                              {"# only\nfrom to\n", "in:2: the file has no edges"},
                              {"1 2\r\n\r\n3\r\n", "in:3: the target node is missing"},
                              {"1,2\n,3\n", "in:2: the source node is missing"},
                              {"1 x\n", "in:1: the target node is \"x\""},
                              {"a b\nc d\n", "in:2: the source node is \"c\""},
                              {"1 -2\n", "in:1: the target node is \"-2\""},
                              {"1.5 2\n", "in:1: the source node is \"1.5\""},
                              {"1 99999999999999999999\n", "in:1: the target node is \"9"},
                              {"1 1.23457E+11\n", "in:1: the target node is \"1.2"},
                              {"1,2\n#N/A,3\n", "in:2: the source node is \"#N/A\""},
                              {"1,2,#REF!\n", "in:1: the weight is \"#REF!\""},
                              {"1,2,50%\n", "in:1: the weight is \"50%\""},
                              {"1\t2.000\n", "in:1: the target node is \"2.000\""},
                              {",a,b\n0,1,2\n", "in:1: the header does not say"},
                              {"weight a b\n3 1 2\n", "in:1: the header does not say"},
                              {"1 2 3 4\n", "in:1: an edge has 2 or 3 columns"},
                              {"1 2\n1 2 3\n", "in:2: this line has more than the 2 columns"},
                              {"1 2 3\n1 2\n", "in:2: the weight is missing"},
                              {"1 2 nan\n", "in:1: the weight is \"nan\""},
                              {"1;2;0,5\n", "in:1: the weight is \"0,5\""},
                              {"1\t2\t0,5\n", "in:1: the weight is \"0,5\""},
                              {"1\0 \0002\0"s, "in:1: the file is binary"},
                              {"%%MatrixMarket\n2 2 1\n1 2 1\n", "in:1: this is a Matrix Market"},
                          });
}

TEST(GraphBatch, ReadsRowsAndIgnoresFeatures) {
  const std::vector<Graph> expected{
      {1, {4, 5, 6}, {0, 2, 3, 4}, {1, 2, 0, 0}}, {-1, {}, {0}, {}}, {0, {9}, {0, 0}, {}}};
  EXPECT_EQ(graphs_of("3\n3 1\n4 2 1 2\n5 1 0\n6 1 0\n0 -1\n1 0\n9 0\n"), expected);
  EXPECT_EQ(graphs_of("# three\r\n3\r\n3\t1\r\n4 2 1 2 .5\r\n5 1 0 -1e3\r\n6 1 0 2\r\n\r\n"
                      "0 -1\r\n1 0\r\n9 0 0.25"),
            expected);
}

TEST(GraphBatch, NamesTheLineAndTheCause) {
  expect_errors(graphs_of, {
                               {"", "in:1: this is not a batch of graphs"},
                               {"0 1\n1 2\n", "in:1: this is not a batch of graphs"},
                               {"-1\n", "in:1: the number of graphs is \"-1\""},
                               {"2000000000\n0 0\n", "in:2: the file ends after 1 of 2000000000"},
                               {"1\n2 0\n0 0\n", "in:3: the file ends after 1 of 2 nodes"},
                               {"2\n1 0\n0 0\n0 1 0\n", "in:4: a graph must start with"},
                               {"1\n1 0\n0 2 0\n", "in:3: a neighbour is missing"},
                               {"1\n1 0\n0 1 1\n", "in:3: neighbour 1 is not in a graph of 1"},
                               {"1\n2 0\n0 0\n0 1 0\n", "in:4: node 1 lists node 0, which"},
                               {"1\n1 0\n0 0 x\n", "in:3: a feature is \"x\""},
                               {"1\n0 0\n0 0\n", "in:3: there is more after the last graph"},
                           });
}

TEST(Files, NameWhyTheyCannotBeRead) {
  expect_errors([](const std::string& path) { read_edge_list(path); },
                {{"no/such", "no/such: No such file"}, {".", ".: is a folder"}});
}

TEST(Files, PublicDataSetsHaveTheirPublishedSizes) {
  const char* folder = std::getenv("FERRY_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "FERRY_TEST_DATA is not set";
  const std::filesystem::path data = folder;
  const EdgeList systems = read_edge_list(data / "graphs/as20graph.txt");
  EXPECT_EQ(systems.ids.size(), 6474U);
  EXPECT_EQ(systems.edges.size(), 26467U);
  EXPECT_EQ(read_edge_list(data / "graphs/email-Eu-core.csv").edges.size(), 25571U);
  EXPECT_EQ(read_graph_batch(data / "graph-batches/NCI1.txt").size(), 4110U);
  EXPECT_EQ(read_graph_batch(data / "graph-batches/ENZYMES.txt").size(), 600U);
}

}  // namespace
}  // namespace examples
