"""An agent built on the OpenHands SDK: `python openhands_program.py MODEL_URL TASK`."""

import sys
from pathlib import Path

from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk.conversation import get_agent_final_response
from openhands.sdk.hooks import HookConfig
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.terminal import TerminalTool

model_url, task = sys.argv[1:]
tools = [Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"}), Tool(name=FileEditorTool.name)]
conversation = Conversation(
    Agent(llm=LLM(model="openai/scripted", base_url=f"{model_url}/v1", api_key="dummy"), tools=tools),
    workspace=Path.cwd(),
    persistence_dir=Path.home() / ".openhands/conversations",
    hook_config=HookConfig.load(),
    delete_on_close=False,
    visualizer=None,
)
conversation.send_message(task)
conversation.run()
print(get_agent_final_response(conversation.state.events))
conversation.close()
