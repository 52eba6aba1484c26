// Collectives over four devices, which on the CPU are virtual.
#include "xla_tests/fixture/client_library_test_base.h"

namespace xla {
namespace {

constexpr int kReplicas = 4;

class CollectivesTest : public ClientLibraryTestBase {
 protected:
  void SetUp() override {
    if (test_runner().device_count() < kReplicas) GTEST_SKIP() << "needs " << kReplicas << " devices";
  }

  // In `root`, x is {10 r, 10 r + 1, 10 r + 2, 10 r + 3} on replica r.
  void Expect(absl::string_view root, const std::vector<std::vector<uint32_t>>& by_replica) {
    const std::string text = absl::StrCat(R"(
      add {
        a = u32[] parameter(0)
        b = u32[] parameter(1)
        ROOT sum = u32[] add(a, b)
      }
      ENTRY main {
        ten = u32[] constant(10)
        replica = u32[] replica-id()
        tens = u32[4] broadcast(multiply(replica, ten)), dimensions={}
        units = u32[4] iota(), iota_dimension=0
        x = u32[4] add(tens, units)
        ROOT result = )",
                                          root, "}");
    ASSERT_OK_AND_ASSIGN(auto module, ParseAndReturnVerifiedModule(text, kReplicas));
    ASSERT_OK_AND_ASSIGN(const auto results, ExecuteReplicated(std::move(module), {}, kReplicas));
    ASSERT_EQ(results.size(), kReplicas);
    for (int r = 0; r < kReplicas; ++r) LiteralTestUtil::ExpectR1Equal<uint32_t>(by_replica[r], results[r]);
  }
};

TEST_F(CollectivesTest, AllReduce) {
  Expect("u32[4] all-reduce(x), replica_groups={}, to_apply=add", {kReplicas, {60, 64, 68, 72}});
}
TEST_F(CollectivesTest, AllReduceInUnevenGroups) {
  Expect("u32[4] all-reduce(x), replica_groups={{0,3,2},{1}}, to_apply=add",
         {{50, 53, 56, 59}, {10, 11, 12, 13}, {50, 53, 56, 59}, {50, 53, 56, 59}});
}
TEST_F(CollectivesTest, AllGatherKeepsItsGroupsOrder) {
  const std::vector<uint32_t> even = {20, 21, 22, 23, 0, 1, 2, 3}, odd = {10, 11, 12, 13, 30, 31, 32, 33};
  Expect("u32[8] all-gather(x), dimensions={0}, replica_groups={{2,0},{1,3}}", {even, odd, even, odd});
}
TEST_F(CollectivesTest, ReduceScatter) {
  Expect("u32[1] reduce-scatter(x), dimensions={0}, replica_groups={}, to_apply=add",
         {{60}, {64}, {68}, {72}});
}
TEST_F(CollectivesTest, AllToAll) {
  Expect("u32[4] all-to-all(x), dimensions={0}, replica_groups={{0,1,2,3}}",
         {{0, 10, 20, 30}, {1, 11, 21, 31}, {2, 12, 22, 32}, {3, 13, 23, 33}});
}
TEST_F(CollectivesTest, APermuteGivesZerosToWhoeverIsNoTarget) {
  Expect("u32[4] collective-permute(x), source_target_pairs={{0,1},{1,3},{3,0}}",
         {{30, 31, 32, 33}, {0, 1, 2, 3}, {0, 0, 0, 0}, {10, 11, 12, 13}});
}
TEST_F(CollectivesTest, EveryReplicaIsInPartitionZero) {
  Expect("u32[1] reshape(u32[] partition-id())", {kReplicas, {0}});
}

}  // namespace
}  // namespace xla
