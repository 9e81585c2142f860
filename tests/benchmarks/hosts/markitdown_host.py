"""markitdown: a file in on each line, and out its Markdown and the CPU seconds. A file that it refuses is empty."""

import base64
import io
import json
import sys
import time

from markitdown import MarkItDown, MarkItDownException, StreamInfo


def main():
    converter = MarkItDown()
    for line in sys.stdin:
        request = json.loads(line)
        body = io.BytesIO(base64.b64decode(request["body"]))
        extension = request["extension"]
        known = StreamInfo(extension=extension, charset="utf-8" if extension == ".html" else None)
        began = time.process_time()
        try:
            markdown = converter.convert_stream(body, stream_info=known).markdown
        except MarkItDownException:
            markdown = ""
        print(json.dumps({"id": request["id"], "cpu": time.process_time() - began, "result": markdown}), flush=True)


if __name__ == "__main__":
    main()
