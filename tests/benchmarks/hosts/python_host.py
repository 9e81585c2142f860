"""A program that uses `searchport.Searchport`: a call in on each line, and out its result and its CPU seconds."""

import asyncio
import json
import sys
import time

import searchport


async def main():
    async with searchport.Searchport() as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            began = time.process_time()
            result = await getattr(client, request["tool"])(**request["arguments"])
            cpu = time.process_time() - began
            print(json.dumps({"id": request["id"], "cpu": cpu, "result": result.model_dump_json()}), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
