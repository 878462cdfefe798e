# shellcheck shell=bash
for file in config.json generation_config.json tokenizer.json model.safetensors; do
    curl --silent --show-error --fail --location --retry 2 --output "$file" \
        "${HF_ENDPOINT:-https://huggingface.co}/openai/whisper-tiny/resolve/main/$file"
done
