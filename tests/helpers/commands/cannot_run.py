def assert_one_sentence(result, *words):
    assert (result.returncode, result.stdout) == (2, ""), result
    [line] = result.stderr.splitlines()
    assert line.startswith("Error: ")
    assert all(word in line for word in words), line
