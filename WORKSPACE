workspace(name = "opgauge_suites")

load("//third_party:repositories.bzl", "opgauge_repositories")

opgauge_repositories()
