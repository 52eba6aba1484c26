"""What people read: the summary, JUnit XML, the diff, the HTML page and reproducers."""
