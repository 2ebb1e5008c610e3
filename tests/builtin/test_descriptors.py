"""Our schemas compile to the descriptors that TensorFlow's generated Rust and C# code embeds."""


def test_gpu_autotuning_matches_the_generated_rust(compile_suite, corpus):
    ours = compile_suite("gpu_autotuning").file[-1]

    assert ours.SerializeToString() == embedded(corpus, "gpu_autotuning")


def test_kernel_def_matches_the_generated_csharp(compile_suite, corpus):
    ours = compile_suite("kernel_def").file[-1]
    for message in ours.message_type:
        clear_json_names(message)  # The C# generator leaves them out.

    assert ours.SerializeToString() == embedded(corpus, "kernel_def")


def embedded(corpus, name):
    (path,) = corpus.glob(f"schemas/*-descriptors/{name}.binpb")
    return path.read_bytes()


def clear_json_names(message):
    for field in message.field:
        field.ClearField("json_name")
    for nested in message.nested_type:
        clear_json_names(nested)
