"""The `status` tool."""

from searchport.api.requests.status import StatusRequest
from searchport.tools.render.status import render_status
from searchport.tools.tool import Tool

STATUS = Tool("status", "Provider health and your remaining budget.", StatusRequest, render_status)
