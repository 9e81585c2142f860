"""What each tool is asked. These load quickly, so that listing the tools needs none of the code that runs them."""
