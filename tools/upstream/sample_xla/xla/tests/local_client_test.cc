// Its base class has no counterpart here.
#include "xla/tests/local_client_test_base.h"

class LocalTest : public LocalClientTestBase {};
